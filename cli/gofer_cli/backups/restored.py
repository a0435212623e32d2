"""What keeps a database that has gone back in time from sending anything twice.

The installation may have run on after the backup, and the journal of that is lost. So each run
that was open waits for a person's word, and no schedule fires until it is enabled again.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import delete, exists, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection
from sqlmodel import col

from gofer_common import quotas, temporal
from gofer_common.ids import new_id
from gofer_common.tables import (
    BrowserSession,
    BrowserWait,
    BrowserWorker,
    Firing,
    Pause,
    Run,
    Schedule,
    now,
)
from gofer_common.tables.runs import IS_HOLD

_ANSWER_WITHIN = timedelta(days=30)
_UNANSWERED = col(Pause.answer).is_(None)


@dataclass(frozen=True)
class Held:
    runs: list[str]
    schedules: list[str]


async def settle(connection: AsyncConnection, taken_at: datetime, hold: bool) -> Held:
    """Without `hold`, the operator vouches that nothing has run since `taken_at`."""
    await _forget_browsers(connection)
    await _stop_clocks(connection, max(now() - taken_at, timedelta()))
    if not hold:
        return Held([], [])
    armed = update(Schedule).where(col(Schedule.due_at).is_not(None))
    disabled = armed.values(enabled=False, due_at=None, revision=col(Schedule.revision) + 1)
    schedules = await connection.scalars(disabled.returning(col(Schedule.id)))
    return Held(await _hold_runs(connection, taken_at), sorted(schedules))


async def _forget_browsers(connection: AsyncConnection) -> None:
    still_open = update(BrowserSession).where(col(BrowserSession.closed_at).is_(None))
    await connection.execute(still_open.values(closed_at=now(), ending="failed"))
    await connection.execute(delete(BrowserWait))
    await connection.execute(delete(BrowserWorker))


async def _stop_clocks(connection: AsyncConnection, gap: timedelta) -> None:
    """The time on the shelf counts against no run's limit, and no question's."""
    await connection.execute(
        update(Run)
        .where(quotas.IS_OPEN)
        .values(deadline=col(Run.deadline) + gap, modified_at=col(Run.modified_at) + gap)
    )
    waiting = update(Pause).where(_UNANSWERED)
    await connection.execute(waiting.values(expires_at=col(Pause.expires_at) + gap))
    for table in (Run, Firing):  # the workflows that were to try again are gone
        owed = update(table).where(col(table.webhook_due_at).is_not(None))
        await connection.execute(owed.values(webhook_due_at=now()))


async def _hold_runs(connection: AsyncConnection, taken_at: datetime) -> list[str]:
    wanted = quotas.IS_OPEN & col(Run.cancel_requested_at).is_(None)
    await connection.execute(
        update(Run)
        .where(wanted, col(Run.status) != "paused")
        .values(
            status="paused", modified_at=now(), admitted_at=func.coalesce(Run.admitted_at, now())
        )
    )
    is_asked = exists().where(col(Pause.run_id) == Run.id, IS_HOLD, _UNANSWERED)
    found = select(col(Run.org_id), col(Run.id), is_asked.label("is_asked")).where(wanted)
    runs = (await connection.execute(found.order_by(col(Run.id)))).all()
    if new := [_question(run.org_id, run.id, taken_at) for run in runs if not run.is_asked]:
        await connection.execute(insert(Pause), [pause.model_dump() for pause in new])
    return [run.id for run in runs]


def _question(org_id: str, run_id: str, taken_at: datetime) -> Pause:
    return Pause(
        id=new_id("pause"),
        org_id=org_id,
        run_id=run_id,
        workflow_id=temporal.workflow_id(org_id, run_id),
        kind="unknown_action",
        question=f"Did this run send anything after {taken_at.astimezone(UTC):%F %T} UTC? Gofer "
        "was restored to that moment, and doesn't know. Check the site: if it did, the run is "
        "canceled, and if not, it goes on from there.",
        yes_label="It did: cancel it",
        no_label="It did not: go on",
        expires_at=now() + _ANSWER_WITHIN,
    )
