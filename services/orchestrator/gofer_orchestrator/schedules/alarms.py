"""Each schedule's Temporal Schedule, set and repaired from its row."""

import logging
from datetime import datetime, timedelta

from sqlmodel import col, or_, select, update
from temporalio import client as temporalio
from temporalio.service import RPCError, RPCStatusCode

from gofer_common import temporal, timetable
from gofer_common.db import Database
from gofer_common.tables import AgentRow, Schedule, now
from gofer_orchestrator.schedules.firing import CATCH_UP, FireWorkflow, ScheduleRef

log = logging.getLogger(__name__)

_TIMES_AHEAD = 10  # each firing moves this window on
_OVERDUE = timedelta(seconds=5)


async def reconcile(db: Database, client: temporalio.Client, everything: bool) -> None:
    """Sets those that have changed, and rings those that Temporal has let pass."""
    deleted_agents = select(AgentRow.id).where(col(AgentRow.deleted_at).is_not(None))
    await db.execute(
        update(Schedule)
        .where(col(Schedule.agent_id).in_(deleted_agents))
        .values(deleted_at=now(), due_at=None)
    )
    late = now() - _OVERDUE
    wanting = or_(
        Schedule.revision != Schedule.alarm_revision,
        col(Schedule.deleted_at).is_not(None),
        col(Schedule.due_at) < late,
        col(Schedule.due_at).is_not(None) if everything else False,
    )
    for row in await db.all(select(Schedule).where(wanting)):
        handle = client.get_schedule_handle(temporal.workflow_id(row.org_id, row.id))
        try:
            await (_set(client, handle, row) if row.due_at else _remove(handle))
            if row.due_at and row.due_at < late:
                await handle.trigger()
        except RPCError as error:
            log.warning("The schedule %s is not set yet: %s", row.id, error)
            continue
        if row.deleted_at:
            await db.delete(row)
        else:
            mine = col(Schedule.id) == row.id
            await db.execute(update(Schedule).where(mine).values(alarm_revision=row.revision))


async def _set(client: temporalio.Client, handle: temporalio.ScheduleHandle, row: Schedule) -> None:
    times = timetable.upcoming(row, _TIMES_AHEAD)
    alarm = temporalio.Schedule(
        action=temporalio.ScheduleActionStartWorkflow(
            FireWorkflow.run,
            ScheduleRef(row.org_id, row.id),
            id=handle.id,
            task_queue=temporal.TASK_QUEUE,
        ),
        spec=temporalio.ScheduleSpec(calendars=[_calendar(time) for time in times]),
        # Of firings, which take a moment. Whether their runs may overlap is decided in `firing`.
        policy=temporalio.SchedulePolicy(
            overlap=temporalio.ScheduleOverlapPolicy.BUFFER_ONE, catchup_window=CATCH_UP
        ),
    )
    try:
        await client.create_schedule(handle.id, alarm)
    except temporalio.ScheduleAlreadyRunningError:
        await handle.update(lambda _: temporalio.ScheduleUpdate(alarm))


async def _remove(handle: temporalio.ScheduleHandle) -> None:
    try:
        await handle.delete()
    except RPCError as error:
        if error.status != RPCStatusCode.NOT_FOUND:
            raise


def _calendar(time: datetime) -> temporalio.ScheduleCalendarSpec:
    second, minute, hour, day, month, year = (
        [temporalio.ScheduleRange(part)] for part in reversed(time.utctimetuple()[:6])
    )
    return temporalio.ScheduleCalendarSpec(second, minute, hour, day, month, year)
