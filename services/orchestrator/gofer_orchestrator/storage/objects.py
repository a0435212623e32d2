"""What S3 and Azure Blob share: signed requests for objects, and conditional writes.

Requests are signed with the block's keys and sent by the guarded client. No SDK's client is used,
so nothing looks for keys in the environment, in files or at a metadata service.
"""

import re
from dataclasses import dataclass
from typing import ClassVar
from urllib.parse import quote

import httpx

from gofer_common.store import Store
from gofer_common.tables import Artifact
from gofer_orchestrator.http_calls import services
from gofer_orchestrator.storage.delivery import Holding, compare


@dataclass
class Objects:
    digest_header: ClassVar[str]

    client: httpx.AsyncClient
    store: Store
    url: str  # of the bucket or container
    folder: list[str]

    def signed(
        self, method: str, url: str, headers: dict[str, str], file: Artifact | None = None
    ) -> dict[str, str]:
        raise NotImplementedError

    def advice(self, code: str, response: httpx.Response) -> str:
        raise NotImplementedError

    def uri(self, name: str) -> str:
        return self._address(name)

    def _address(self, name: str) -> str:
        return str(httpx.URL(f"{self.url}/{quote('/'.join([*self.folder, name]))}"))

    async def holds(self, name: str, file: Artifact) -> Holding:
        url = self._address(name)
        head = await self.client.head(url, headers=self.signed("HEAD", url, {}))
        if head.status_code == 404:
            return "nothing"
        if not head.is_success:
            if isinstance(error := self._refusal(name, head), services.BusyError):
                raise error
            return "unreadable"  # an answer to HEAD names no cause, but that to the PUT will
        if digest := head.headers.get(self.digest_header):
            return "same" if digest == file.sha256 else "other"
        if head.headers.get("content-length") != str(file.size):
            return "other"
        async with self.client.stream("GET", url, headers=self.signed("GET", url, {})) as response:
            if not response.is_success:
                return "unreadable"
            return await compare(response.aiter_raw(), file)

    async def put(self, name: str, file: Artifact, replace: bool) -> bool:
        """One request: both services take 5 GB in it, which is more than a run's file can be."""
        url = self._address(name)
        headers = {
            "Content-Length": str(file.size),
            "Content-Type": file.content_type,
            self.digest_header: file.sha256,
            **({} if replace else {"If-None-Match": "*"}),
        }
        response = await services.call(
            self.client,
            "PUT",
            url,
            headers=self.signed("PUT", url, headers, file),
            content=self.store.stream(file.key),
        )
        if response.is_success:
            return True
        if _element(response, "Code") in _TAKEN:
            return False
        raise self._refusal(name, response)

    def _refusal(self, name: str, response: httpx.Response) -> services.ServiceError:
        code = _element(response, "Code")
        said = f"{response.status_code} {code}".strip()
        cause = self.advice(code, response) or _element(response, "Message")
        message = f"The upload to {self.uri(name)} was refused ({said}). {cause}"
        return services.refusal(response, message.strip(), code in _PASSING)


_TAKEN = ("PreconditionFailed", "BlobAlreadyExists", "ConditionNotMet")
_PASSING = ("ConditionalRequestConflict", "RequestTimeout")


def _element(response: httpx.Response, name: str) -> str:
    found = re.search(rf"<{name}>([^<\n]{{0,300}})", response.text[:10_000])
    return found[1] if found else ""
