"""Each day's usage, for billing. These sums outlive the runs."""

import csv
import io
from datetime import date
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Response
from pydantic import BaseModel
from sqlalchemy import Label, Select, select
from sqlmodel import col

from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_common.db import Database
from gofer_common.spreadsheet_text import defused
from gofer_common.tables import DailySpending, Organization, now

router = APIRouter(prefix="/usage/export", tags=["usage"])
operator_router = APIRouter(prefix="/usage")

Format = Literal["json", "csv"]


class UsageRow(BaseModel):
    day: date
    organization_id: str
    organization: str
    runs: int  # that ended on that day
    run_seconds: float
    model_calls: int
    tokens: int
    cost_usd: float
    own_cost_usd: float  # the part of it on the organization's own models


async def _days(since: date | None = None, until: date | None = None) -> Select[DailySpending, str]:
    """This month, unless told otherwise. Both ends count."""
    name: Label[str] = col(Organization.name).label("organization")
    query: Select[DailySpending, str] = select(DailySpending, name).join(Organization)
    first, last = since or now().date().replace(day=1), until or now().date()
    return query.where(col(DailySpending.day).between(first, last)).order_by("day", "organization")


Days = Annotated[Select[DailySpending, str], Depends(_days)]


@router.get("", response_model=list[UsageRow])
async def export_usage(
    caller: Caller, days: Days, platform: AppPlatform, format: Format = "json"
) -> Any:
    """By day (UTC), from `since` to `until`; this month by default."""
    return await _export(platform.db, days.where(col(Organization.id) == caller.org_id), format)


@operator_router.get("", response_model=list[UsageRow])
async def export_all_usage(days: Days, platform: AppPlatform, format: Format = "json") -> Any:
    """Every organization's, by day (UTC), from `since` to `until`; this month by default."""
    return await _export(platform.db, days, format)


async def _export(
    db: Database, query: Select[DailySpending, str], format: Format
) -> list[UsageRow] | Response:
    rows = [
        UsageRow(organization_id=row["org_id"], **row)
        for row in (await db.execute(query)).mappings()
    ]
    if format == "json":
        return rows
    text = io.StringIO()
    writer = csv.DictWriter(text, UsageRow.model_fields)
    writer.writeheader()
    writer.writerows(row.model_dump() | {"organization": defused(row.organization)} for row in rows)
    return Response(text.getvalue(), media_type="text/csv")
