"""Reading the audit log."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import AwareDatetime, BaseModel
from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from gofer_api.auth import Admin
from gofer_api.context import AppPlatform
from gofer_api.wire import LongPage, in_utc_unless_said
from gofer_common.tables import AuditEntry

router = APIRouter(prefix="/audit", tags=["audit"])
operator_router = APIRouter(prefix="/audit")


class AuditView(BaseModel):
    audit_id: str
    organization_id: str | None
    actor: str
    action: str
    target: str
    status: int
    address: str
    created_at: datetime


async def _chosen(
    action: str = "", actor: str = "", target: str = "", since: AwareDatetime | None = None
) -> SelectOfScalar[AuditEntry]:
    query = select(AuditEntry).order_by(col(AuditEntry.id).desc())
    for column, text in (
        (AuditEntry.action, action),
        (AuditEntry.actor, actor),
        (AuditEntry.target, target),
    ):
        if text:
            query = query.where(col(column).contains(text, autoescape=True))
    return query.where(AuditEntry.created_at >= in_utc_unless_said(since)) if since else query


Chosen = Annotated[SelectOfScalar[AuditEntry], Depends(_chosen)]


@router.get("")
async def get_audit_log(
    caller: Admin, chosen: Chosen, page: LongPage, platform: AppPlatform
) -> list[AuditView]:
    """Newest first. `action`, `actor` and `target` match a part of theirs."""
    own = chosen.where(AuditEntry.org_id == caller.org_id)
    return [_view(row) for row in await platform.db.all(page.of(own))]


@operator_router.get("")
async def get_whole_audit_log(
    chosen: Chosen, page: LongPage, platform: AppPlatform
) -> list[AuditView]:
    """Of every organization, and of the installation."""
    return [_view(row) for row in await platform.db.all(page.of(chosen))]


def _view(row: AuditEntry) -> AuditView:
    return AuditView(audit_id=row.id, organization_id=row.org_id, **row.model_dump())
