"""The organization's connections to outside vaults. No route gives their secrets back."""

import ssl
from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel
from sqlmodel import col, delete

from gofer_api.auth import Admin, Caller
from gofer_api.context import AppPlatform
from gofer_api.wire import web_address
from gofer_common.contracts import outside, vault
from gofer_common.db import lock, owned
from gofer_common.errors import InvalidError
from gofer_common.ids import new_id
from gofer_common.tables import VaultConnection

router = APIRouter(prefix="/vaults", tags=["vaults"])


class VaultView(BaseModel):
    vault_id: str
    vault_type: str
    settings: dict[str, str]
    created_at: datetime


@router.post("")
async def connect_vault(
    body: outside.Connection, caller: Admin, platform: AppPlatform
) -> VaultView:
    """Replaces the connection of this `vault_type`. It is first used when a run needs an item."""
    if isinstance(body, outside.Hosted):
        _check(body)
    org_id = caller.org_id
    row = VaultConnection(
        id=new_id("vlt"), org_id=org_id, vault_type=body.vault_type, shown=body.shown()
    )
    fields = {"value": body.model_dump_json()}
    seal = vault.Seal(org_id=org_id, kind="connection", name=row.vault_type, fields=fields)
    await platform.bus.call(vault.SEAL, seal)
    async with platform.db.transaction() as session:
        await lock(session, f"vaults/{org_id}")
        same_type = col(VaultConnection.vault_type) == row.vault_type
        await session.exec(
            delete(VaultConnection).where(col(VaultConnection.org_id) == org_id, same_type)
        )
        session.add(row)
    return _view(row)


@router.get("")
async def list_vaults(caller: Caller, platform: AppPlatform) -> list[VaultView]:
    query = owned(VaultConnection, caller.org_id).order_by(VaultConnection.vault_type)
    return [_view(row) for row in await platform.db.all(query)]


@router.delete("/{vault_id}", status_code=204)
async def disconnect_vault(vault_id: str, caller: Admin, platform: AppPlatform) -> None:
    row = await platform.db.get(VaultConnection, caller.org_id, vault_id, "vault connection")
    secret = vault.SecretRef(org_id=row.org_id, kind="connection", name=row.vault_type)
    await platform.bus.call(vault.FORGET, secret)
    await platform.db.delete(row)


def _check(connection: outside.Hosted) -> None:
    if connection.url:
        connection.url = web_address(connection.url, "url").rstrip("/")
    try:
        if connection.ca_certificate:
            ssl.create_default_context(cadata=connection.ca_certificate)
    except (ssl.SSLError, TypeError, ValueError):
        raise InvalidError("ca_certificate is not a certificate in PEM form.") from None


def _view(row: VaultConnection) -> VaultView:
    return VaultView(
        vault_id=row.id, vault_type=row.vault_type, settings=row.shown, created_at=row.created_at
    )
