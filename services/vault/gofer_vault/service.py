"""The vault service: the only holder of a Vault token, and the judge of who may have a secret."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial

from sqlmodel import col, select

from gofer_common.bus import Message, Request
from gofer_common.contracts import outside, vault
from gofer_common.db import Database
from gofer_common.errors import RefusedError
from gofer_common.platform import Platform
from gofer_common.tables import Organization
from gofer_vault.grants import Grants
from gofer_vault.outside.items import OutsideItems
from gofer_vault.passkeys import Passkeys
from gofer_vault.revealing import Revealer
from gofer_vault.safe import Safe
from gofer_vault.signing import Signer


@dataclass(frozen=True)
class Keeper:
    db: Database
    safe: Safe
    grants: Grants

    async def seal(self, request: vault.Seal) -> Message:
        earlier = await self.safe.read_all(request) if request.keep else {}
        kept = {name: value for name, value in earlier.items() if name in request.keep}
        await self.safe.write(request, kept | request.fields)
        return Message()

    async def forget(self, request: vault.SecretRef) -> Message:
        await self.safe.delete(request)
        self.grants.forget(request.name)
        return Message()

    async def forget_all(self, request: Request) -> Message:
        deleted = col(Organization.deleted_at).is_not(None)
        if not await self.db.first(
            select(Organization).where(Organization.id == request.org_id, deleted)
        ):
            raise RefusedError("Only a deleted organization's secrets can all be removed.")
        for ref in await self.safe.refs(f"{request.org_id}/"):
            await self.forget(ref)
        return Message()

    async def model_key(self, request: vault.ConfigSecret) -> vault.Secret:
        ref = vault.SecretRef(org_id=request.org_id, kind="model", name=request.name)
        return vault.Secret(value=await self.safe.read(ref, "value"))

    async def setting(self, method: object, request: vault.ConfigSecret) -> vault.Secret:
        name = "".join(request.name.split("/")[1:2])
        if vault.READ_BY.get(name) is not method:
            raise RefusedError(f"The setting {name} can't be read this way.")
        ref = vault.SecretRef(org_id=request.org_id, kind="config", name=request.name)
        return vault.Secret(value=await self.safe.read(ref, "value"))

    async def data_key(self, request: Request) -> vault.Secret:
        ref = vault.SecretRef(org_id=request.org_id, kind="data_key", name="browser")
        fields = await self.safe.read_or_make(ref, secrets.token_hex(32))
        return vault.Secret(value=fields["value"])


@asynccontextmanager
async def serve(platform: Platform) -> AsyncIterator[None]:
    safe = Safe(platform.settings)
    revealer = Revealer(platform, safe)
    keeper = Keeper(platform.db, safe, revealer.grants)
    signer = Signer(safe, platform.store)
    passkeys = Passkeys(platform.db, safe, revealer.grants)
    items = OutsideItems(platform, safe)
    safe.outside = items.fields
    bus = platform.bus
    async with AsyncExitStack() as stack:
        stack.callback(keeper.safe.close)
        stack.callback(asyncio.create_task(safe.login.keep_fresh()).cancel)
        stack.push_async_callback(bus.drain, platform.settings.drain_s)
        for leave in (
            await bus.serve(vault.SEAL, keeper.seal),
            await bus.serve(vault.FORGET, keeper.forget),
            await bus.serve(vault.FORGET_ALL, keeper.forget_all),
            await bus.serve(vault.MODEL_KEY, keeper.model_key),
            await bus.serve(vault.REVEAL, revealer.reveal),
            await bus.serve(vault.TO_MASK, revealer.to_mask),
            await bus.serve(vault.RELEASE, revealer.release),
            await bus.serve(vault.PUSH_CODE, revealer.push),
            await bus.serve(vault.PASSKEY, passkeys.hand_out),
            await bus.serve(vault.ENROLL, passkeys.enroll),
            *[
                await bus.serve(way, partial(keeper.setting, way))
                for way in {*vault.READ_BY.values()}
            ],
            await bus.serve(vault.DATA_KEY, keeper.data_key),
            await bus.serve(outside.LOCATE, items.locate),
            await bus.serve(vault.SIGN, signer.sign),
            await bus.serve(vault.WEBHOOK_SECRET, signer.secret),
            await bus.serve(vault.ROTATE_WEBHOOK_SECRET, signer.rotate),
        ):
            stack.push_async_callback(leave)
        yield
