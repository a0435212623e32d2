"""A firing. The row says what is due, so an alarm that rings twice or out of turn does nothing."""

import hashlib
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import takewhile

from sqlmodel import col, update
from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.common import RetryPolicy

from gofer_common import agent_runs, queueing, quotas, timetable
from gofer_common.db import owned
from gofer_common.errors import GoferError, UnavailableError
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.tables import Firing, Run, Schedule, now
from gofer_orchestrator import announcing

CATCH_UP = timedelta(hours=24)
_CLOCK_SKEW = timedelta(seconds=1)


@dataclass(frozen=True)
class ScheduleRef:
    org_id: str
    schedule_id: str


@workflow.defn(name="Fire")
class FireWorkflow:
    @workflow.run
    async def run(self, ref: ScheduleRef) -> None:
        await workflow.execute_activity(
            "fire",
            ref,
            start_to_close_timeout=timedelta(seconds=30),
            retry_policy=RetryPolicy(maximum_interval=timedelta(seconds=10)),
        )


@dataclass(frozen=True)
class Firings:
    platform: Platform
    client: Client

    @activity.defn
    async def fire(self, ref: ScheduleRef) -> None:
        query = owned(Schedule, ref.org_id).where(Schedule.id == ref.schedule_id)
        row, present = await self.platform.db.first(query), now() + _CLOCK_SKEW
        if row is None or row.due_at is None or row.due_at > present:
            return
        recent = timetable.after(row, max(row.due_at, present - CATCH_UP))
        latest = max(takewhile(lambda time: time <= present, recent), default=row.due_at)
        in_time = present - latest <= CATCH_UP
        firings, run = [], None
        if latest > row.due_at or not in_time:
            reason = "Gofer was not running then. Only the latest firing of 24 hours is made up."
            firings.append(_firing(row, row.due_at, "missed", reason))
        if in_time:
            firing, run = await self._prepare(row, latest)
            firings.append(firing)
        if not await self._record(row, present, firings, run):
            return
        if run:
            await queueing.advance(self.platform.db, self.client, run.org_id)
        elif firings[-1].outcome == "failed":
            await announcing.of_firing(self.client, firings[-1])

    async def _prepare(self, row: Schedule, due_at: datetime) -> tuple[Firing, Run | None]:
        run_id = _run_id(row, due_at)
        for earlier in await self.platform.db.all(
            owned(Run, row.org_id).where(col(Run.id).in_([run_id, row.run_id]))
        ):
            if earlier.id == run_id:
                return _firing(row, due_at, "skipped", f"It had started {run_id} already."), None
            if not earlier.finished_at:
                reason = f"The previous run, {earlier.id}, had not ended."
                return _firing(row, due_at, "skipped", reason), None
        try:
            (await quotas.standing(self.platform.db, row.org_id)).require_room_for_run()
            run = await agent_runs.prepare(self.platform, row.org_id, row.agent_id, row.parameters)
        except UnavailableError:
            raise
        except GoferError as error:
            return _firing(row, due_at, "failed", str(error)), None
        run.id, run.api_key_id = run_id, row.api_key_id
        run.request["run_metadata"] = {
            "workflow_schedule_id": row.id,
            "scheduled_for": due_at.isoformat(),
        }
        firing = _firing(row, due_at, "started", None)
        firing.run_id = run_id
        return firing, run

    async def _record(
        self, row: Schedule, present: datetime, firings: list[Firing], run: Run | None
    ) -> bool:
        """False if the schedule has changed or fired meanwhile."""
        async with self.platform.db.transaction() as session:
            moved = await session.exec(
                update(Schedule)
                .where(col(Schedule.id) == row.id, col(Schedule.revision) == row.revision)
                .values(
                    revision=row.revision + 1,
                    due_at=next(timetable.after(row, present), None),
                    run_id=run.id if run else row.run_id,
                    dispatch_status=row.dispatch_status and ("fired" if run else "failed"),
                )
            )
            if moved.rowcount:
                session.add_all([*firings, run] if run else firings)
        return bool(moved.rowcount)


def _firing(row: Schedule, due_at: datetime, outcome: str, reason: str | None) -> Firing:
    return Firing(
        id=new_id("fire"),
        org_id=row.org_id,
        schedule_id=row.id,
        due_at=due_at,
        outcome=outcome,
        reason=reason,
        webhook_due_at=now() if outcome == "failed" else None,
    )


def _run_id(row: Schedule, due_at: datetime) -> str:
    """As long as any other id, and sorted among them by its time."""
    digest = int.from_bytes(hashlib.sha256(row.id.encode()).digest())
    return f"wr_{int(due_at.timestamp())}{digest % 10**12:012}"
