"""The routes of schedules."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Literal

from fastapi import APIRouter, Depends
from sqlmodel import col, func, select

from gofer_api.agents.access import OwnAgent
from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_api.schedules import shapes
from gofer_api.schedules.shapes import ScheduleReply, ScheduleRequest
from gofer_api.wire import LongPage, Page, bad_inputs_as_400, holding
from gofer_common import agent_runs, timetable
from gofer_common.db import Database, owned
from gofer_common.errors import ConflictError, InvalidError, NotFoundError
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.tables import AgentRow, AgentVersion, Firing, Schedule, now

of_organization = APIRouter()
of_agent = APIRouter(prefix="/{agent_id}/schedules")

_KEPT = col(Schedule.deleted_at).is_(None)
_NEWEST_FIRST = col(Schedule.id).desc()


async def _own_schedule(schedule_id: str, agent: OwnAgent, platform: AppPlatform) -> Schedule:
    query = owned(Schedule, agent.org_id).where(Schedule.agent_id == agent.id, _KEPT)
    if row := await platform.db.first(query.where(Schedule.id == schedule_id)):
        return row
    raise NotFoundError(f"There is no schedule {schedule_id}.")


OwnSchedule = Annotated[Schedule, Depends(_own_schedule)]


@of_organization.get("/schedules")
async def list_all_schedules(
    caller: Caller,
    platform: AppPlatform,
    page: Page,
    status: Literal["active", "paused"] | None = None,
    search: str = "",
) -> shapes.AllSchedules:
    """Newest first. `search` is part of a schedule's name or its agent's title."""
    db = platform.db
    query = (
        owned(Schedule, caller.org_id)
        .join(AgentRow, col(AgentRow.id) == Schedule.agent_id)
        .join(AgentVersion, col(AgentVersion.agent_id) == AgentRow.id)
        .where(AgentVersion.version == AgentRow.version, col(AgentRow.deleted_at).is_(None), _KEPT)
    )
    if status:
        query = query.where(Schedule.enabled == (status == "active"))
    query = query.where(holding(search, Schedule.name, AgentVersion.title))
    total = await db.first(select(func.count()).select_from(query.subquery()))
    rows = await db.all(page.of(query.order_by(_NEWEST_FIRST)))
    titled = query.with_only_columns(col(Schedule.id), col(AgentVersion.title))
    found = await db.execute(titled.where(col(Schedule.id).in_([row.id for row in rows])))
    titles = {each.id: each.title for each in found}
    return shapes.AllSchedules(
        schedules=[
            shapes.TitledSchedule(**dict(view), workflow_title=titles[view.workflow_schedule_id])
            for view in await shapes.views(db, caller.org_id, rows)
            if view.workflow_schedule_id in titles
        ],
        total_count=total or 0,
        page=page.number,
        page_size=page.size,
    )


@of_agent.post("")
async def create_schedule(
    agent: OwnAgent, body: ScheduleRequest, caller: Caller, platform: AppPlatform
) -> ScheduleReply:
    """Each firing runs the agent's latest version. Bad inputs give 400, with a line for each."""
    row = Schedule(id=new_id("wfs"), org_id=agent.org_id, agent_id=agent.id, api_key_id=caller.id)
    await _check(platform, row, body)
    body.write_to(row)
    await platform.db.add(row)
    return await shapes.reply(platform.db, row)


@of_agent.get("")
async def list_schedules(agent: OwnAgent, platform: AppPlatform) -> shapes.AgentSchedules:
    query = owned(Schedule, agent.org_id).where(Schedule.agent_id == agent.id, _KEPT)
    rows = await platform.db.all(query.order_by(_NEWEST_FIRST))
    return shapes.AgentSchedules(schedules=await shapes.views(platform.db, agent.org_id, rows))


@of_agent.get("/{schedule_id}")
async def get_schedule(found: OwnSchedule, platform: AppPlatform) -> ScheduleReply:
    return await shapes.reply(platform.db, found)


@of_agent.get("/{schedule_id}/firings")
async def list_firings(
    found: OwnSchedule, platform: AppPlatform, page: LongPage
) -> list[shapes.FiringView]:
    """Newest first: the run that each started, or why it started none."""
    query = owned(Firing, found.org_id).where(Firing.schedule_id == found.id)
    rows = await platform.db.all(page.of(query.order_by(col(Firing.due_at).desc())))
    return [shapes.FiringView(**row.model_dump()) for row in rows]


@of_agent.put("/{schedule_id}")
async def update_schedule(
    found: OwnSchedule, body: ScheduleRequest, platform: AppPlatform
) -> ScheduleReply:
    await _check(platform, found, body)
    async with _changing(platform.db, found) as row:
        _require_pending(row)
        if bool(body.run_at) != bool(row.run_at):
            raise InvalidError("A schedule stays one-off or recurring. Create another one.")
        body.write_to(row)
    return await shapes.reply(platform.db, row)


@of_agent.post("/{schedule_id}/enable")
async def enable_schedule(found: OwnSchedule, platform: AppPlatform) -> ScheduleReply:
    async with _changing(platform.db, found) as row:
        _require_pending(row)
        if not row.enabled:
            row.enabled = True
            shapes.plan(row)
    return await shapes.reply(platform.db, row)


@of_agent.post("/{schedule_id}/disable")
async def disable_schedule(found: OwnSchedule, platform: AppPlatform) -> ScheduleReply:
    """A run that is under way goes on."""
    async with _changing(platform.db, found) as row:
        _require_pending(row)
        row.enabled, row.due_at = False, None
    return await shapes.reply(platform.db, row)


@of_agent.post("/{schedule_id}/cancel")
async def cancel_schedule(found: OwnSchedule, platform: AppPlatform) -> ScheduleReply:
    """For a one-off that has not fired. It stays readable."""
    if not found.run_at:
        raise InvalidError("Only a one-off schedule is canceled. Disable or delete this one.")
    async with _changing(platform.db, found) as row:
        _require_pending(row)
        row.dispatch_status, row.enabled, row.due_at = "canceled", False, None
    return await shapes.reply(platform.db, row)


@of_agent.delete("/{schedule_id}")
async def delete_schedule(found: OwnSchedule, platform: AppPlatform) -> dict[str, bool]:
    """Its runs stay."""
    async with _changing(platform.db, found) as row:
        row.deleted_at, row.due_at = now(), None
    return {"ok": True}


async def _check(platform: Platform, row: Schedule, body: ScheduleRequest) -> None:
    if body.cron_expression:
        await asyncio.to_thread(timetable.check_cron, body.cron_expression)
    with bad_inputs_as_400():
        await agent_runs.check_inputs(platform, row.org_id, row.agent_id, body.parameters)


@asynccontextmanager
async def _changing(db: Database, found: Schedule) -> AsyncIterator[Schedule]:
    async with db.transaction() as session:
        query = owned(Schedule, found.org_id).where(Schedule.id == found.id, _KEPT)
        row = (await session.exec(query.with_for_update())).first()
        if row is None:
            raise NotFoundError(f"There is no schedule {found.id}.")
        yield row
        row.revision, row.modified_at = row.revision + 1, now()


def _require_pending(row: Schedule) -> None:
    if row.dispatch_status not in (None, "pending"):
        raise ConflictError(f"This one-off schedule is over ({row.dispatch_status}).")
