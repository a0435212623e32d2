"""An organization's API keys. Admins manage them."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlmodel import col, select, update
from sqlmodel.sql.expression import SelectOfScalar

from gofer_api.auth import Admin, oldest_key
from gofer_api.context import AppPlatform
from gofer_api.tenants import organizations
from gofer_api.wire import Body, LongPage
from gofer_common.contracts import vault
from gofer_common.db import lock, owned
from gofer_common.errors import ConflictError
from gofer_common.platform import Platform
from gofer_common.tables import ApiKey, Organization, Run, Schedule

router = APIRouter(prefix="/api_keys", tags=["members"])


class NewKey(Body):
    name: str = Field(min_length=1, max_length=200)


class KeyView(BaseModel):
    api_key_id: str
    name: str
    ending: str
    created_at: datetime


class MadeKey(KeyView):
    api_key: str = Field(repr=False, description="Shown only this once.")


@router.get("")
async def list_api_keys(caller: Admin, platform: AppPlatform, page: LongPage) -> list[KeyView]:
    """Oldest first. The first signs the webhooks of runs that members start."""
    return [view(row) for row in await platform.db.all(page.of(oldest_first(caller.org_id)))]


@router.post("")
async def create_api_key(body: NewKey, caller: Admin, platform: AppPlatform) -> MadeKey:
    organization = await platform.db.first(
        select(Organization).where(Organization.id == caller.org_id)
    )
    assert organization
    row, issued = await organizations.seal_new_key(platform, organization, body.name)
    await platform.db.add(row)
    return MadeKey(**dict(view(row)), api_key=issued.api_key)


@router.delete("/{api_key_id}", status_code=204)
async def revoke_api_key(api_key_id: str, caller: Admin, platform: AppPlatform) -> None:
    """The oldest key that is left signs the webhooks of its runs and schedules."""
    await revoke(platform, caller.org_id, api_key_id)


async def revoke(platform: Platform, org_id: str, api_key_id: str) -> None:
    row = await platform.db.get(ApiKey, org_id, api_key_id, "API key")
    async with platform.db.transaction() as session:
        await lock(session, f"{row.org_id}/keys")
        if (heir := await oldest_key(platform, row.org_id, but=row.id)) is None:
            raise ConflictError("This is the organization's last key. Make another first.")
        for table in (Run, Schedule):
            its = col(table.org_id) == row.org_id, col(table.api_key_id) == row.id
            await session.exec(update(table).where(*its).values(api_key_id=heir.id))
        await session.delete(await session.merge(row))
    await platform.bus.call(
        vault.FORGET, vault.SecretRef(org_id=row.org_id, kind="api_key", name=row.id)
    )


def view(row: ApiKey) -> KeyView:
    return KeyView(api_key_id=row.id, name=row.name, ending=row.ending, created_at=row.created_at)


def oldest_first(org_id: str) -> SelectOfScalar[ApiKey]:
    return owned(ApiKey, org_id).order_by(col(ApiKey.created_at))
