"""The operator creates and deletes organizations, and their keys."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Request
from pydantic import BaseModel, StringConstraints
from sqlmodel import col, delete, select, update

from gofer_api.auditing import note_actor
from gofer_api.context import AppPlatform
from gofer_api.people import keys, passes
from gofer_api.tenants import organizations
from gofer_api.tenants.organizations import IssuedKey, Named
from gofer_api.wire import LongPage
from gofer_common.errors import InvalidError
from gofer_common.tables import ApiKey, Member, Organization, now

operator_router = APIRouter(prefix="/organizations")


class NewOrganization(BaseModel):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class OrganizationView(BaseModel):
    organization_id: str
    name: str
    created_at: datetime
    deleted_at: datetime | None  # it is listed until its data is gone


class SignInLink(BaseModel):
    link: str


@operator_router.post("")
async def create_organization(
    body: NewOrganization, request: Request, platform: AppPlatform
) -> IssuedKey:
    """Create an organization with its first API key."""
    issued = await organizations.create_organization(platform, body.name)
    note_actor(request, issued.organization_id, "operator")
    return issued


@operator_router.get("")
async def list_organizations(platform: AppPlatform, page: LongPage) -> list[OrganizationView]:
    """Oldest first."""
    rows = await platform.db.all(page.of(select(Organization).order_by(Organization.id)))
    return [OrganizationView(organization_id=row.id, **row.model_dump()) for row in rows]


@operator_router.post("/{name:path}/keys")
async def create_key(organization: Named, platform: AppPlatform) -> IssuedKey:
    """Make another API key. The older ones keep working."""
    return await organizations.create_key(platform, organization.name)


@operator_router.get("/{name:path}/keys")
async def list_keys(
    organization: Named, platform: AppPlatform, page: LongPage
) -> list[keys.KeyView]:
    """Oldest first."""
    rows = await platform.db.all(page.of(keys.oldest_first(organization.id)))
    return [keys.view(row) for row in rows]


@operator_router.delete("/{name:path}/keys/{api_key_id}", status_code=204)
async def revoke_key(organization: Named, api_key_id: str, platform: AppPlatform) -> None:
    await keys.revoke(platform, organization.id, api_key_id)


@operator_router.post("/{name:path}/owner_link")
async def create_owner_link(organization: Named, platform: AppPlatform) -> SignInLink:
    """A link that signs the stack's owner in to that organization's Studio, once."""
    return SignInLink(link=await passes.owner_link(platform, organization.id))


@operator_router.delete("/{name:path}", status_code=202)
async def delete_organization(
    organization: Named, confirm: str, request: Request, platform: AppPlatform
) -> OrganizationView:
    """`confirm` repeats the name. Its keys stop at once; its runs end, and its data then goes."""
    if confirm != organization.name:
        raise InvalidError(
            "To delete an organization with all its data, `confirm` must be its name."
        )
    note_actor(request, None, "operator")  # its own log goes with it
    # The name is free at once.
    gone = {"deleted_at": now(), "name": f"{organization.name} (deleted {organization.id})"}
    async with platform.db.transaction() as session:
        for table in (ApiKey, Member):
            await session.exec(delete(table).where(col(table.org_id) == organization.id))
        await session.exec(
            update(Organization).where(col(Organization.id) == organization.id).values(gone)
        )
    return OrganizationView(organization_id=organization.id, **organization.model_dump() | gone)
