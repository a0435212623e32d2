"""Signing what Gofer sends to an organization's receivers, and the secret that is kept for it."""

import hmac
import secrets
from base64 import b64decode, b64encode
from dataclasses import dataclass
from datetime import datetime, timedelta

from gofer_common.bus import Request
from gofer_common.contracts import vault
from gofer_common.errors import RefusedError
from gofer_common.store import Store
from gofer_common.tables import now
from gofer_vault.safe import Safe

_PREFIX = "whsec_"


@dataclass(frozen=True)
class Signer:
    safe: Safe
    store: Store

    async def sign(self, request: vault.Sign) -> vault.Signature:
        ref = vault.SecretRef(org_id=request.org_id, kind="api_key", name=request.api_key_id)
        by_key = hmac.new((await self.safe.read(ref, "value")).encode(), digestmod="sha256")
        standard = [
            hmac.new(b64decode(secret.removeprefix(_PREFIX)), request.heading.encode(), "sha256")
            for secret in _in_force(await self._fields(request))
        ]

        def feed(chunk: bytes) -> None:
            for signature in (by_key, *standard):
                signature.update(chunk)

        feed(request.body.encode())
        if request.body_key:
            if not request.body_key.startswith(f"{request.org_id}/"):
                raise RefusedError("The body to sign is not this organization's.")
            async for chunk in self.store.stream(request.body_key):
                feed(chunk)
        listed = " ".join(f"v1,{b64encode(each.digest()).decode()}" for each in standard)
        return vault.Signature(hex=by_key.hexdigest(), standard=listed)

    async def secret(self, request: Request) -> vault.WebhookSecret:
        return _view(await self._fields(request))

    async def rotate(self, request: vault.RotateWebhookSecret) -> vault.WebhookSecret:
        fields = {"value": _new_secret()}
        if request.overlap_hours:
            fields["previous"] = (await self._fields(request))["value"]
            fields["previous_until"] = (now() + timedelta(hours=request.overlap_hours)).isoformat()
        await self.safe.write(_ref(request), fields)
        return _view(fields)

    async def _fields(self, request: Request) -> dict[str, str]:
        return await self.safe.read_or_make(_ref(request), _new_secret())


def _ref(request: Request) -> vault.SecretRef:
    return vault.SecretRef(org_id=request.org_id, kind="data_key", name="webhooks")


def _new_secret() -> str:
    return _PREFIX + b64encode(secrets.token_bytes(32)).decode()


def _previous_until(fields: dict[str, str]) -> datetime | None:
    until = datetime.fromisoformat(fields["previous_until"]) if "previous" in fields else None
    return until if until and until > now() else None


def _in_force(fields: dict[str, str]) -> list[str]:
    return [fields["value"], *([fields["previous"]] if _previous_until(fields) else [])]


def _view(fields: dict[str, str]) -> vault.WebhookSecret:
    return vault.WebhookSecret(secret=fields["value"], previous_until=_previous_until(fields))
