"""Azure Blob Storage, with an account's shared key."""

import base64
import hmac
import re
from dataclasses import dataclass, field
from email.utils import formatdate
from urllib.parse import urlsplit

import httpx

from gofer_common.errors import InvalidError
from gofer_common.tables import Artifact
from gofer_orchestrator.storage.objects import Objects

HOME = "https://azure-blob.invalid"  # what keys for Azure itself are sealed to
_VERSION = "2021-12-02"
_SIGNED = (
    *("Content-Encoding", "Content-Language", "Content-Length", "Content-MD5", "Content-Type"),
    *("Date", "If-Modified-Since", "If-Match", "If-None-Match", "If-Unmodified-Since", "Range"),
)
_CHECK_KEY = "Check azure_storage_account_name and azure_storage_account_key."
_ADVICE = {
    "ContainerNotFound": "There is no such container. Check azure_blob_container_name.",
    "AuthenticationFailed": _CHECK_KEY,
    "AuthorizationFailure": f"{_CHECK_KEY} The account's firewall must also let Gofer in.",
}


def container_url(account: str, container: str, endpoint: str) -> str:
    if not re.fullmatch(r"[a-z0-9]{3,24}", account):
        raise InvalidError("azure_storage_account_name must be 3 to 24 small letters and digits.")
    if not re.fullmatch(r"\$?[a-z0-9-]{3,63}", container):
        raise InvalidError(
            "azure_blob_container_name must be a container's name alone. A folder goes in path."
        )
    return f"{endpoint or f'https://{account}.blob.core.windows.net'}/{container}"


def decoded(key: str) -> bytes:
    try:
        return base64.b64decode(key, validate=True)
    except ValueError:
        raise InvalidError(
            "azure_storage_account_key must be the account's key, in base64, and not a "
            "connection string or a SAS token."
        ) from None


@dataclass
class Container(Objects):
    digest_header = "x-ms-meta-sha256"

    account: str
    key: bytes = field(repr=False)

    def signed(
        self, method: str, url: str, headers: dict[str, str], file: Artifact | None = None
    ) -> dict[str, str]:
        headers = headers | {"x-ms-date": formatdate(usegmt=True), "x-ms-version": _VERSION}
        if file:
            headers["x-ms-blob-type"] = "BlockBlob"
        standard = headers | ({} if file and file.size else {"Content-Length": ""})
        lines = [
            method,
            *(standard.get(name, "") for name in _SIGNED),
            *(f"{name}:{headers[name]}" for name in sorted(headers) if name.startswith("x-ms-")),
            f"/{self.account}{urlsplit(url).path}",
        ]
        signature = base64.b64encode(hmac.digest(self.key, "\n".join(lines).encode(), "sha256"))
        return headers | {"Authorization": f"SharedKey {self.account}:{signature.decode()}"}

    def advice(self, code: str, response: httpx.Response) -> str:
        return _ADVICE.get(code, "")
