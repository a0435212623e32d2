"""An organization's quotas, what it uses of them, and the refusals."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import Date, bindparam, cast, func, select
from sqlalchemy.ext.asyncio import AsyncConnection
from sqlmodel import col

from gofer_common.contracts.quotas import Quotas
from gofer_common.db import Database
from gofer_common.errors import QuotaError
from gofer_common.tables import (
    BrowserSession,
    DailySpending,
    Organization,
    Run,
    StoredBytes,
    now,
)

MB = 1024 * 1024

IS_OPEN = col(Run.finished_at).is_(None)
IS_QUEUED = IS_OPEN & col(Run.admitted_at).is_(None)
# A run that another waits for works in that one's place.
TAKES_A_PLACE = (
    IS_OPEN
    & col(Run.admitted_at).is_not(None)
    & (col(Run.status) != "paused")
    & ~col(Run.awaits_turn)
    & col(Run.parent_workflow_id).is_(None)
)
IS_HELD = col(BrowserSession.closed_at).is_(None) & (col(BrowserSession.lease_until) > func.now())
IS_KEPT = col(BrowserSession.expires_at).is_not(None)


def _total(table: Any, amount: Any, *wanted: Any) -> Any:
    query = select(func.coalesce(amount, 0)).select_from(table)
    return query.where(table.org_id == bindparam("org_id"), *wanted).scalar_subquery()


_USED = {
    "concurrent_runs": _total(Run, func.count(), TAKES_A_PLACE),
    "queued_runs": _total(Run, func.count(), IS_QUEUED),
    "browsers": _total(BrowserSession, func.count(), IS_HELD, ~IS_KEPT),
    "sessions": _total(BrowserSession, func.count(), IS_HELD, IS_KEPT),
    "storage_mb": _total(StoredBytes, func.sum(StoredBytes.size) / MB),
    "monthly_spend_usd": _total(
        DailySpending,
        func.sum(col(DailySpending.cost_usd) - col(DailySpending.own_cost_usd)),
        DailySpending.day >= cast(func.date_trunc("month", func.timezone("UTC", func.now())), Date),
    ),
}
_STANDING = select(col(Organization.quotas), *(v.label(n) for n, v in _USED.items())).where(
    col(Organization.id) == bindparam("org_id")
)


@dataclass(frozen=True)
class Standing:
    quotas: Quotas
    used: dict[str, float]

    @property
    def free_places(self) -> int:
        return max(0, self.quotas.concurrent_runs - int(self.used["concurrent_runs"]))

    def require_room_for_run(self) -> None:
        self.require_room_for_file()
        next_month = (now().replace(day=1) + timedelta(days=32)).replace(day=1, hour=0, minute=0)
        wait_s = (next_month - now()).total_seconds()
        self._require("monthly_spend_usd", "Wait for the next month (UTC)", wait_s)
        self._require("queued_runs", "Wait for runs to end", 30, spare=self.free_places)

    def require_room_for_file(self) -> None:
        self._require("storage_mb", "Delete runs or uploads", 3600)

    def require_room_for_session(self) -> None:
        self._require("sessions", "Close one", 30)

    def _require(self, name: str, remedy: str, wait_s: float, spare: int = 0) -> None:
        limit = getattr(self.quotas, name)
        if limit is not None and self.used[name] >= limit + spare:
            raise refusal(name, limit, remedy, wait_s)


def refusal(name: str, limit: float, remedy: str, wait_s: float) -> QuotaError:
    return QuotaError(
        f"The organization has reached its quota {name}, of {limit:,g}. {remedy}, or have the "
        "operator raise it.",
        wait_s,
    )


async def standing(db: Database | AsyncConnection, org_id: str) -> Standing:
    row = (await db.execute(_STANDING, {"org_id": org_id})).one()
    used = {name: float(getattr(row, name)) for name in _USED}
    return Standing(Quotas.model_validate(row.quotas), used)
