"""Organizations and their API keys."""

import secrets

from pydantic import BaseModel, Field
from sqlalchemy.exc import IntegrityError
from sqlmodel import select

from gofer_api.people.passes import digest
from gofer_common.contracts import vault
from gofer_common.errors import ConflictError, NotFoundError
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.tables import ApiKey, Organization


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
    organization = await platform.db.first(select(Organization).where(Organization.name == name))
    if organization is None:
        raise NotFoundError(f"There is no organization named {name!r}.")
    return organization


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
