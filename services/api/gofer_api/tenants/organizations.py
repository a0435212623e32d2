"""Organizations and their API keys."""

import secrets
from typing import Annotated

from fastapi import Depends, Request
from pydantic import BaseModel, Field
from sqlalchemy.exc import IntegrityError
from sqlmodel import col, select

from gofer_api.auditing import note_actor
from gofer_api.context import AppPlatform
from gofer_api.people.passes import digest
from gofer_common.contracts import vault
from gofer_common.errors import ConflictError, NotFoundError
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.tables import ApiKey, Organization

LIVING = select(Organization).where(col(Organization.deleted_at).is_(None))


class IssuedKey(BaseModel):
    """The only time that the key is shown."""

    organization_id: str
    name: str
    api_key: str = Field(repr=False)


async def create_organization(platform: Platform, name: str) -> IssuedKey:
    """Raises ConflictError if the name is taken."""
    organization = Organization(id=new_id("o"), name=name)
    # One transaction: if the vault is down, no organization is left without a key.
    async with platform.db.transaction() as session:
        session.add(organization)
        try:
            await session.flush()
        except IntegrityError:
            raise ConflictError(f"There is already an organization named {name!r}.") from None
        row, issued = await seal_new_key(platform, organization)
        session.add(row)
    return issued


async def named(platform: Platform, name: str) -> Organization:
    organization = await platform.db.first(LIVING.where(Organization.name == name))
    if organization is None:
        raise NotFoundError(f"There is no organization named {name!r}.")
    return organization


async def _named_in_path(name: str, request: Request, platform: AppPlatform) -> Organization:
    organization = await named(platform, name)
    note_actor(request, organization.id, "operator")  # so that it sees what was done to it
    return organization


Named = Annotated[Organization, Depends(_named_in_path)]


async def create_key(platform: Platform, name: str) -> IssuedKey:
    """Another key for the organization. Raises NotFoundError if there is none of that name."""
    row, issued = await seal_new_key(platform, await named(platform, name))
    await platform.db.add(row)
    return issued


async def seal_new_key(
    platform: Platform, organization: Organization, name: str = ""
) -> tuple[ApiKey, IssuedKey]:
    key = f"gofer_{secrets.token_urlsafe(32)}"
    row = ApiKey(
        id=new_id("key"), org_id=organization.id, key_hash=digest(key), name=name, ending=key[-4:]
    )
    seal = vault.Seal(org_id=organization.id, kind="api_key", name=row.id, fields={"value": key})
    await platform.bus.call(vault.SEAL, seal)
    return row, IssuedKey(organization_id=organization.id, name=organization.name, api_key=key)
