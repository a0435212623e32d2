"""The metrics of runs: each one as it ends, and how many are open or wait for a browser."""

import asyncio
import logging
from contextlib import suppress

from sqlalchemy import Executable, func, select
from sqlalchemy.exc import SQLAlchemyError
from sqlmodel import col

from gofer_common import quotas, run_view
from gofer_common.platform import Platform
from gofer_common.tables import BrowserSession, BrowserWait, Organization, Pause, Run, now

log = logging.getLogger(__name__)

_EVERY_S = 5
_TOTAL = func.count().label("total")
_OPEN_RUNS: Executable = (
    select(col(Run.status).label("value"), _TOTAL).where(quotas.IS_OPEN).group_by("value")
)
_OPEN_PAUSES: Executable = (
    select(col(Pause.kind).label("value"), _TOTAL)
    .join(Run, col(Run.id) == Pause.run_id)
    .where(quotas.IS_OPEN, col(Pause.answer).is_(None))
    .group_by(col(Pause.kind))
)
_HELD = select(func.count()).where(
    col(BrowserSession.org_id) == Organization.id, quotas.IS_HELD, ~quotas.IS_KEPT
)
_ALLOWED = col(Organization.quotas)["browsers"].as_integer() - _HELD.scalar_subquery()
# For each organization. More workers wouldn't help those that its own quota holds back.
_WAITERS = (
    select(func.greatest(0, func.least(func.count(), _ALLOWED)))
    .select_from(BrowserWait)
    .join(Organization, col(Organization.id) == BrowserWait.org_id)
    .group_by(col(Organization.id))
)


def run_started(platform: Platform, run: Run) -> None:
    if not run.started_at:  # or this is a retry
        platform.telemetry.metrics.run_queued.record((now() - run.created_at).total_seconds())


async def run_ended(platform: Platform, run: Run, status: str) -> None:
    if not platform.telemetry.has_metrics:
        return
    mode = None
    with suppress(SQLAlchemyError, OSError):  # the run has ended, whatever becomes of this
        mode = await run_view.mode_of(platform.db, run)
    metrics, labels = platform.telemetry.metrics, {"status": status, "mode": mode or "none"}
    metrics.runs.add(1, labels)
    if run.started_at:
        metrics.run_duration.record((now() - run.started_at).total_seconds(), labels)


async def keep_counting(platform: Platform) -> None:
    db, metrics = platform.db, platform.telemetry.metrics
    runs = dict.fromkeys(("queued", "running", "paused"), 0)
    pauses = dict.fromkeys(("approval", "unknown_action", "help"), 0)
    tallies = (
        (metrics.open_runs, "status", runs, _OPEN_RUNS),
        (metrics.open_pauses, "kind", pauses, _OPEN_PAUSES),
    )
    while platform.telemetry.has_metrics:
        try:
            metrics.browser_waiters.set(sum((await db.execute(_WAITERS)).scalars()))
            for gauge, label, counts, query in tallies:
                counts |= dict.fromkeys(counts, 0)
                counts |= {row.value: row.total for row in await db.execute(query)}
                for value, count in counts.items():
                    gauge.set(count, {label: value})
        except Exception:  # the database may be back for the next round
            log.exception("Open runs were not counted")
        await asyncio.sleep(_EVERY_S)
