"""Reading and changing the tags of one agent or run, or reading those of many."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from sqlmodel import col
from sqlmodel.ext.asyncio.session import AsyncSession
from sqlmodel.sql.expression import SelectOfScalar

from gofer_api import tag_store
from gofer_api.agents.access import OwnAgent, living, locked
from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_api.runs.access import OwnRun
from gofer_api.tags import shapes
from gofer_api.tags.shapes import MAX_BATCH, EventView, TagChanges, TagTarget, TagView
from gofer_api.wire import in_utc_unless_said
from gofer_common.db import Database, owned
from gofer_common.errors import InvalidError
from gofer_common.tables import AgentRow, TagEvent

router = APIRouter()
of_agent = APIRouter(prefix="/{agent_id}/tags")


async def _events(
    caller: Caller,
    limit: Annotated[int, Query(ge=1, le=500)] = 100,
    since: datetime | None = None,
    key: str = "",
) -> SelectOfScalar[TagEvent]:
    query = owned(TagEvent, caller.org_id)
    if since:
        query = query.where(col(TagEvent.created_at) >= in_utc_unless_said(since))
    if key:
        query = query.where(TagEvent.key == key)
    return query.order_by(col(TagEvent.created_at).desc()).limit(limit)


Events = Annotated[SelectOfScalar[TagEvent], Depends(_events)]


@of_agent.get("")
async def get_tags(agent: OwnAgent) -> shapes.TagsView:
    return shapes.TagsView.model_validate({"workflow_permanent_id": agent.id, "tags": agent.tags})


@of_agent.post("")
async def change_tags(
    agent: OwnAgent, body: TagChanges, caller: Caller, platform: AppPlatform
) -> shapes.TagsView:
    async with platform.db.transaction() as session:
        agent = await locked(session, agent)
        await tag_store.set_tags(session, agent, body.applied_to(tag_store.tags_of(agent)), caller)
        await _paint(session, caller.org_id, body)
    return await get_tags(agent)


@of_agent.delete("/{key}")
async def delete_tag(
    agent: OwnAgent, key: str, caller: Caller, platform: AppPlatform
) -> shapes.TagsView:
    changes = TagChanges(tags_to_delete=[TagTarget(key=key)])
    return await change_tags(agent, changes, caller, platform)


@of_agent.get("/history")
async def get_tag_history(agent: OwnAgent, query: Events, platform: AppPlatform) -> shapes.History:
    """Newest first."""
    found = await platform.db.all(query.where(TagEvent.subject_id == agent.id))
    return shapes.History(workflow_permanent_id=agent.id, events=list(map(_view, found)))


@router.get("/runs/{run_id}/tags")
async def get_run_tags(run: OwnRun, platform: AppPlatform) -> shapes.RunTagsView:
    found = await _of_runs(platform.db, run.org_id, [run.id])
    return shapes.RunTagsView(workflow_run_id=run.id, tags=found[run.id])


@router.post("/runs/{run_id}/tags")
async def change_run_tags(
    run: OwnRun, body: TagChanges, caller: Caller, platform: AppPlatform
) -> shapes.RunTagsView:
    async with platform.db.transaction() as session:
        had = await tag_store.of_run(session, run.org_id, run.id)
        await tag_store.set_tags(session, run.id, body.applied_to(had), caller)
        await _paint(session, caller.org_id, body)
    return await get_run_tags(run, platform)


@router.delete("/runs/{run_id}/tags/{key}")
async def delete_run_tag(
    run: OwnRun, key: str, caller: Caller, platform: AppPlatform
) -> shapes.RunTagsView:
    changes = TagChanges(tags_to_delete=[TagTarget(key=key)])
    return await change_run_tags(run, changes, caller, platform)


@router.get("/runs/{run_id}/tags/history")
async def get_run_tag_history(
    run: OwnRun, query: Events, platform: AppPlatform
) -> shapes.RunHistory:
    """Newest first."""
    found = await platform.db.all(query.where(TagEvent.subject_id == run.id))
    return shapes.RunHistory(workflow_run_id=run.id, events=list(map(_view, found)))


@router.post("/workflow-tags")
async def read_tags_of_agents(
    body: shapes.AgentIds, caller: Caller, platform: AppPlatform
) -> shapes.TagsOfAgents:
    """An id that is unknown has none."""
    ids = body.workflow_permanent_ids
    agents = await platform.db.all(living(caller.org_id).where(col(AgentRow.id).in_(ids)))
    known = {agent.id: agent.tags for agent in agents}
    found = {each: known.get(each, []) for each in ids}
    return shapes.TagsOfAgents.model_validate({"workflow_tags": found})


@router.get("/workflow-tags")
async def get_tags_of_agents(
    caller: Caller, platform: AppPlatform, workflow_permanent_ids: str = ""
) -> shapes.TagsOfAgents:
    """The ids have commas between them."""
    body = shapes.AgentIds(workflow_permanent_ids=_split(workflow_permanent_ids))
    return await read_tags_of_agents(body, caller, platform)


@router.post("/run-tags")
async def read_tags_of_runs(
    body: shapes.RunIds, caller: Caller, platform: AppPlatform
) -> shapes.TagsOfRuns:
    """An id that is unknown has none."""
    found = await _of_runs(platform.db, caller.org_id, body.workflow_run_ids)
    return shapes.TagsOfRuns(run_tags=found)


@router.get("/run-tags")
async def get_tags_of_runs(
    caller: Caller, platform: AppPlatform, workflow_run_ids: str = ""
) -> shapes.TagsOfRuns:
    """The ids have commas between them."""
    body = shapes.RunIds(workflow_run_ids=_split(workflow_run_ids))
    return await read_tags_of_runs(body, caller, platform)


def _split(listed: str) -> list[str]:
    ids = list(filter(None, map(str.strip, listed.split(","))))
    if len(ids) > MAX_BATCH:
        raise InvalidError(f"Give at most {MAX_BATCH} ids.")
    return ids


async def _of_runs(db: Database, org_id: str, run_ids: list[str]) -> dict[str, list[TagView]]:
    found: dict[str, list[TagView]] = {each: [] for each in run_ids}
    for event in await db.all(tag_store.in_force(org_id).where(col(TagEvent.run_id).in_(run_ids))):
        found[event.subject_id].append(_view(event))
    return found


async def _paint(session: AsyncSession, org_id: str, changes: TagChanges) -> None:
    for tag in changes.tags:
        if tag.key and (color := changes.colors.get(tag.key)):
            await tag_store.set_note(session, org_id, tag.key, tag.value, color)


def _view(event: TagEvent) -> EventView:
    return EventView(tag_event_id=event.id, set_at=event.created_at, **event.model_dump())
