"""Quotas: the operator sets them, and the organization reads its own."""

from fastapi import APIRouter
from sqlmodel import col, select

from gofer_api.auth import Caller
from gofer_api.context import AppContext, AppPlatform
from gofer_api.tenants.organizations import Named
from gofer_common import queueing, quotas
from gofer_common.contracts.quotas import Quotas
from gofer_common.tables import Organization

router = APIRouter(prefix="/quotas", tags=["quotas"])
operator_router = APIRouter(prefix="/organizations/{name:path}/quotas")


@router.get("")
async def get_quotas(caller: Caller, platform: AppPlatform) -> quotas.Standing:
    """The quotas in force, and how much of each is used."""
    return await quotas.standing(platform.db, caller.org_id)


@operator_router.get("")
async def get_organization_quotas(organization: Named, platform: AppPlatform) -> quotas.Standing:
    """An organization's quotas, and how much of each is used."""
    return await quotas.standing(platform.db, organization.id)


@operator_router.patch("")
async def set_organization_quotas(
    organization: Named, body: Quotas, context: AppContext
) -> quotas.Standing:
    """A quota that is left out stays as it is."""
    db = context.platform.db
    async with db.transaction() as session:
        query = select(Organization).where(col(Organization.id) == organization.id)
        row = (await session.exec(query.with_for_update(key_share=True))).one()
        row.quotas = row.quotas | body.model_dump(exclude_unset=True)
    await queueing.advance(db, context.temporal, organization.id)
    return await quotas.standing(db, organization.id)
