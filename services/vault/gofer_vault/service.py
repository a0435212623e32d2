"""The vault service: the only holder of a Vault token, and the judge of who may have a secret."""

import hmac
import secrets
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass

from gofer_common import sealed
from gofer_common.bus import Message, Request
from gofer_common.contracts import vault
from gofer_common.db import Database
from gofer_common.errors import NotFoundError, RefusedError, SupersededError, UnavailableError
from gofer_common.places import origin
from gofer_common.platform import Platform
from gofer_common.store import Store
from gofer_common.tables import Credential, Run
from gofer_vault.fields import secret_fields
from gofer_vault.safe import Safe
from gofer_vault.sites import may_type


@dataclass(frozen=True)
class Keeper:
    db: Database
    safe: Safe
    store: Store

    async def seal(self, request: vault.Seal) -> Message:
        earlier = await self.safe.read_all(request) if request.keep else {}
        kept = {name: value for name, value in earlier.items() if name in request.keep}
        await self.safe.write(request, kept | request.fields)
        return Message()

    async def forget(self, request: vault.SecretRef) -> Message:
        await self.safe.delete(request)
        return Message()

    async def reveal(self, request: vault.Reveal) -> vault.Secret:
        org_id, credential_id = request.org_id, request.credential_id
        run = await self.db.get(Run, org_id, request.run_id, "run")
        if run.finished_at:
            raise SupersededError(f"The run {run.id} has ended, so it gets no credential.")
        if credential_id not in run.credential_ids:
            raise RefusedError(f"The run {run.id} was not given the credential {credential_id}.")
        credential = await self.db.get(Credential, org_id, credential_id, "credential")
        if request.field == "username":
            return vault.Secret(value=credential.username)
        if not may_type(request.origin, credential.origins, run.trusted_urls):
            raise RefusedError(_refusal(credential, origin(request.origin)))
        fields = await secret_fields(self.safe, credential)
        if request.field not in fields:
            raise NotFoundError(f"The credential {credential.name!r} has no {request.field}.")
        return vault.Secret(value=fields[request.field])

    async def config_secret(self, request: vault.ConfigSecret) -> vault.Secret:
        ref = vault.SecretRef(org_id=request.org_id, kind="config", name=request.name)
        return vault.Secret(value=await self.safe.read(ref, "value"))

    async def data_key(self, request: Request) -> vault.Secret:
        ref = vault.SecretRef(org_id=request.org_id, kind="data_key", name="browser")
        with suppress(NotFoundError):
            return vault.Secret(value=await self.safe.read(ref, "value"))
        with suppress(UnavailableError):  # another request may have made it first
            await self.safe.write(ref, {"value": secrets.token_hex(32)}, only_if_new=True)
        return vault.Secret(value=await self.safe.read(ref, "value"))

    async def sign(self, request: vault.Sign) -> vault.Signature:
        ref = vault.SecretRef(org_id=request.org_id, kind="api_key", name=request.api_key_id)
        key = await self.safe.read(ref, "value")
        signature = hmac.new(key.encode(), request.body.encode(), "sha256")
        if request.body_key:
            if not request.body_key.startswith(f"{request.org_id}/"):
                raise RefusedError("The body to sign is not this organization's.")
            async for chunk in self.store.stream(request.body_key):
                signature.update(chunk)
        return vault.Signature(hex=signature.hexdigest())


def _refusal(credential: Credential, target: str) -> str:
    if credential.kind == sealed.KIND:
        home = ", ".join(credential.origins) or "the sites that the agent or its inputs name"
        return (
            f"The secret {credential.name!r} was not sent to {target}: it may go only to {home}. "
            f"To allow it, write {target} in the block's url, and any sealed secret anew."
        )
    refused = f"The password of the credential {credential.name!r} was not typed"
    if not target:
        return f"{refused}: the field is on a page with no http:// or https:// origin."
    allowed = ", ".join(credential.origins) or "the site of the task's own URL"
    return (
        f"{refused} on {target}: it may go only to {allowed}. To allow it, list {target} in the "
        f"credential's `origins` (`gofer credentials add --origin {target}`)."
    )


@asynccontextmanager
async def serve(platform: Platform) -> AsyncIterator[None]:
    keeper = Keeper(platform.db, Safe(platform.settings), platform.store)
    bus = platform.bus
    async with AsyncExitStack() as stack:
        stack.callback(keeper.safe.close)
        for leave in (
            await bus.serve(vault.SEAL, keeper.seal),
            await bus.serve(vault.FORGET, keeper.forget),
            await bus.serve(vault.REVEAL, keeper.reveal),
            await bus.serve(vault.CONFIG_SECRET, keeper.config_secret),
            await bus.serve(vault.DATA_KEY, keeper.data_key),
            await bus.serve(vault.SIGN, keeper.sign),
        ):
            stack.push_async_callback(leave)
        yield
