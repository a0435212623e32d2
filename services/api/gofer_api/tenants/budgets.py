"""An organization's caps: the operator sets the ceiling, and the organization may go below it."""

from fastapi import APIRouter
from pydantic import BaseModel

from gofer_api.auth import Admin, Caller
from gofer_api.context import AppPlatform
from gofer_api.tenants.organizations import Named
from gofer_common import budgets
from gofer_common.contracts.budget import RUN_DEFAULT, Budget, OrgBudget
from gofer_common.db import Database, lock
from gofer_common.errors import InvalidError
from gofer_common.tables import OrgCaps

router = APIRouter(prefix="/budget", tags=["budget"])
operator_router = APIRouter(prefix="/organizations/{name:path}/budget")


class BudgetView(BaseModel):
    caps: list[budgets.Cap]
    run_default: Budget = RUN_DEFAULT


@router.get("")
async def get_budget(caller: Caller, platform: AppPlatform) -> BudgetView:
    """The caps in force, and how much of each is used."""
    return await _view(platform.db, caller.org_id)


@router.patch("")
async def lower_budget(body: OrgBudget, caller: Admin, platform: AppPlatform) -> BudgetView:
    """Set caps at or below the operator's. Null removes one, and one left out stays."""
    return await _change(platform.db, caller.org_id, "organization", body)


@operator_router.get("")
async def get_organization_budget(organization: Named, platform: AppPlatform) -> BudgetView:
    """An organization's caps, and how much of each is used."""
    return await _view(platform.db, organization.id)


@operator_router.patch("")
async def set_organization_budget(
    organization: Named, body: OrgBudget, platform: AppPlatform
) -> BudgetView:
    """Set an organization's ceiling. Null restores a default, and a cap left out stays."""
    return await _change(platform.db, organization.id, "operator", body)


async def _view(db: Database, org_id: str) -> BudgetView:
    async with db.engine.connect() as connection:
        return BudgetView(caps=await budgets.of_organization(connection, org_id))


async def _change(db: Database, org_id: str, setter: budgets.Setter, body: OrgBudget) -> BudgetView:
    async with db.transaction() as session:
        await lock(session, f"{org_id}/budget")
        chosen = await budgets.settings(await session.connection(), org_id)
        if setter == "organization":
            _require_within(body, budgets.ceiling(chosen["operator"]))
        caps = chosen[setter].model_dump()
        for period, change in body.model_dump(exclude_unset=True).items():
            caps[period] |= change
        await session.merge(OrgCaps(org_id=org_id, set_by=setter, caps=caps))
    return await _view(db, org_id)


def _require_within(wanted: OrgBudget, ceiling: OrgBudget) -> None:
    for period, caps in wanted.model_dump(exclude_none=True).items():
        for name, value in caps.items():
            highest = getattr(getattr(ceiling, period), name)
            if highest is not None and value > highest:
                raise InvalidError(
                    f"{period}.{name} can be at most {highest:,}. Only the operator can raise "
                    "that, with `gofer budget set --org NAME`."
                )
