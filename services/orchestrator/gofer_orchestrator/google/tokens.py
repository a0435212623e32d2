"""Access tokens from a secret credential: a service account's key, or a refresh token."""

import asyncio
import base64
import hashlib
import json
import time
from dataclasses import dataclass, field
from typing import Any

import httpx
from cachetools import TLRUCache
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from gofer_common import google_keys, sealed
from gofer_common.errors import InvalidError, RefusedError
from gofer_common.masking import Masks
from gofer_orchestrator.context import Context
from gofer_orchestrator.http_calls import services
from gofer_orchestrator.http_calls.secrets import Secrets

TOKEN_URL = f"{google_keys.ORIGIN}/token"  # never the key's own `token_uri`
_EARLY_S = 300
_WANTED = (
    "a secret credential that holds a service account's JSON key, or JSON with client_id, "
    "client_secret and refresh_token (`gofer credentials add NAME --secret < key.json`)"
)
# Each token with its lifetime, by a digest of all that it was made from.
_tokens: TLRUCache[str, tuple[str, float]] = TLRUCache(1000, lambda _, kept, now: now + kept[1])


@dataclass
class Account:
    org_id: str
    token_url: str
    scope: str
    key: dict[str, str] = field(repr=False)
    masks: Masks = field(default_factory=Masks, repr=False)

    @property
    def name(self) -> str:
        return self.key.get("client_email") or "the Google account that gave the refresh token"

    @property
    def _cached_as(self) -> str:
        parts = json.dumps([self.org_id, self.token_url, self.scope, self.key])
        return hashlib.sha256(parts.encode()).hexdigest()

    def forget_token(self) -> None:
        _tokens.pop(self._cached_as, None)

    async def token(self, client: httpx.AsyncClient) -> str:
        if not (kept := _tokens.get(self._cached_as)):
            kept = _tokens[self._cached_as] = await services.patiently(lambda: self._ask(client))
        self.masks.hide(kept[0], "(token)")
        return kept[0]

    async def _ask(self, client: httpx.AsyncClient) -> tuple[str, float]:
        if "private_key" in self.key:
            grant = "urn:ietf:params:oauth:grant-type:jwt-bearer"
            form = {"grant_type": grant, "assertion": await asyncio.to_thread(self._assertion)}
        else:
            form = {name: self.key[name] for name in google_keys.OAUTH_FIELDS}
            form["grant_type"] = "refresh_token"
        for name in form.keys() & {"assertion", "client_secret", "refresh_token"}:
            self.masks.hide(form[name], f"({name})")
        response = await services.call(client, "POST", self.token_url, data=form)
        answer = await services.json_object(response)
        if response.is_success and answer.get("access_token"):
            return str(answer["access_token"]), answer.get("expires_in", 0) - _EARLY_S
        said = answer.get("error_description") or answer.get("error") or response.status_code
        raise services.refusal(
            response,
            f"Google did not sign in {self.name}: {self.masks.scrub(str(said)).rstrip('.')}. "
            "If the key or token was revoked or has expired, store a new one in the credential.",
        )

    def _assertion(self) -> str:
        try:
            key = serialization.load_pem_private_key(self.key["private_key"].encode(), None)
        except (ValueError, TypeError, UnsupportedAlgorithm):
            key = None
        if not isinstance(key, rsa.RSAPrivateKey):
            raise InvalidError("The service account's private_key is damaged. Store it again.")
        now = int(time.time())
        claims = {"iss": self.name, "scope": self.scope, "aud": TOKEN_URL}
        parts: list[Any] = [
            {"alg": "RS256", "typ": "JWT"},
            claims | {"iat": now, "exp": now + 3600},
        ]
        signed = b".".join(_base64(json.dumps(part).encode()) for part in parts)
        signature = key.sign(signed, padding.PKCS1v15(), hashes.SHA256())
        return (signed + b"." + _base64(signature)).decode()


def _base64(content: bytes) -> bytes:
    return base64.urlsafe_b64encode(content).rstrip(b"=")


async def account(ctx: Context, credential: str, token_url: str, scope: str) -> Account:
    if not (named := await ctx.variables.credential_id(credential)):
        raise InvalidError(f"The block's credential must be {_WANTED}.")
    try:
        secret = await Secrets(ctx, google_keys.ORIGIN).fill(sealed.placeholder(named))
    except RefusedError as error:
        raise RefusedError(f"Google needs {_WANTED}. {error}") from None
    if not (key := google_keys.parse(secret)):
        raise InvalidError(f"{named} is not {_WANTED}.")
    return Account(ctx.run.org_id, token_url, scope, key)
