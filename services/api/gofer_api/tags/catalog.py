"""The tag keys and values that an organization's agents and runs have."""

from collections import Counter

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlmodel import col, delete, select

from gofer_api import tag_store
from gofer_api.agents.access import living
from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_api.tags.shapes import DEFAULT_COLOR, Color, TagTarget
from gofer_api.wire import Body
from gofer_common.db import Database, owned
from gofer_common.errors import ConflictError, NotFoundError
from gofer_common.tables import AgentRow, ApiKey, TagEvent, TagNote
from gofer_common.tags import Tag

router = APIRouter()


class OneValue(Body):
    value: str


class Renaming(OneValue):
    new_value: str


class Painting(OneValue):
    color: Color


class Describing(Body):
    description: str = Field("", max_length=500, description="Unset, it is cleared.")


class KeyView(BaseModel):
    key: str
    description: str | None
    workflow_count: int


class ValueView(BaseModel):
    key: str
    value: str
    color: str
    workflow_count: int


class Removed(BaseModel):
    key: str
    value: str | None = None
    removed_from_workflow_count: int
    removed_from_run_count: int
    removed_count: int


class Renamed(BaseModel):
    key: str
    value: str
    color: str
    renamed_workflow_count: int


@router.get("/tag-keys")
async def list_tag_keys(caller: Caller, platform: AppPlatform) -> list[KeyView]:
    counts: Counter[str] = Counter()
    for each in await list_tag_values(caller, platform):
        counts[each.key] += each.workflow_count
    notes = await _notes(platform.db, caller.org_id)
    return [
        KeyView(key=key, description=notes.get((key, "")) or None, workflow_count=count)
        for key, count in counts.items()
    ]


@router.get("/tag-values")
async def list_tag_values(caller: Caller, platform: AppPlatform, key: str = "") -> list[ValueView]:
    db, org_id = platform.db, caller.org_id
    agents = await db.all(living(org_id))
    counts = Counter((tag.key, tag.value) for agent in agents for tag in tag_store.tags_of(agent))
    on_runs = tag_store.in_force(org_id).where(col(TagEvent.run_id).is_not(None)).subquery()
    pairs = await db.execute(select(on_runs.c.key, on_runs.c.value).distinct())
    notes = await _notes(db, org_id)
    return [
        ValueView(
            key=pair[0],
            value=pair[1],
            color=notes.get(pair, DEFAULT_COLOR),
            workflow_count=counts[pair],
        )
        for pair in sorted({(k, v) for k, v in [*counts, *pairs] if k and key in ("", k)})
    ]


@router.patch("/tag-keys/{key}")
async def describe_tag_key(
    key: str, body: Describing, caller: Caller, platform: AppPlatform
) -> KeyView:
    values = await _in_use(caller, platform, TagTarget(key=key))
    async with platform.db.transaction() as session:
        await tag_store.set_note(session, caller.org_id, key, "", body.description)
    count = sum(each.workflow_count for each in values)
    return KeyView(key=key, description=body.description or None, workflow_count=count)


@router.patch("/tag-values/{key}")
async def color_tag_value(
    key: str, body: Painting, caller: Caller, platform: AppPlatform
) -> ValueView:
    [found] = await _in_use(caller, platform, TagTarget(key=key, value=body.value))
    async with platform.db.transaction() as session:
        await tag_store.set_note(session, caller.org_id, key, body.value, body.color)
    return found.model_copy(update={"color": body.color})


@router.delete("/tag-keys/{key}")
async def delete_tag_key(key: str, caller: Caller, platform: AppPlatform) -> Removed:
    """From every agent and run."""
    await _in_use(caller, platform, target := TagTarget(key=key))
    return await _replace_everywhere(platform.db, caller, target)


@router.delete("/tag-values/{key}")
async def delete_tag_value(
    key: str, body: OneValue, caller: Caller, platform: AppPlatform
) -> Removed:
    """From every agent and run."""
    await _in_use(caller, platform, target := TagTarget(key=key, value=body.value))
    return await _replace_everywhere(platform.db, caller, target)


@router.patch("/tag-values/{key}/rename")
async def rename_tag_value(
    key: str, body: Renaming, caller: Caller, platform: AppPlatform
) -> Renamed:
    """On every agent and run."""
    new = Tag(key, body.new_value)
    if any(each.value == new.value for each in await list_tag_values(caller, platform, key)):
        raise ConflictError(f"The tag {new} is already in use.")
    [old] = await _in_use(caller, platform, target := TagTarget(key=key, value=body.value))
    gone = await _replace_everywhere(platform.db, caller, target, new, old.color)
    count = gone.removed_from_workflow_count
    return Renamed(key=key, value=new.value, color=old.color, renamed_workflow_count=count)


async def _notes(db: Database, org_id: str) -> dict[tuple[str, str], str]:
    return {(note.key, note.value): note.text for note in await db.all(owned(TagNote, org_id))}


async def _in_use(caller: ApiKey, platform: AppPlatform, target: TagTarget) -> list[ValueView]:
    values = await list_tag_values(caller, platform, target.key or "")
    if found := [each for each in values if target.value in (None, each.value)]:
        return found
    raise NotFoundError(f"No agent or run has the tag {target.key}:{target.value or '*'}.")


async def _replace_everywhere(
    db: Database, caller: ApiKey, target: TagTarget, new: Tag | None = None, color: str = ""
) -> Removed:
    org_id, named = caller.org_id, target.model_dump(exclude_none=True)

    def replaced(had: list[Tag]) -> list[Tag]:
        return list(filter(None, (new if target.matches(tag) else tag for tag in had)))

    tagged = living(org_id).where(tag_store.has(**named)).order_by(col(AgentRow.id))
    on_runs = tag_store.in_force(org_id).filter_by(**named).where(col(TagEvent.run_id).is_not(None))
    async with db.transaction() as session:
        agents = (await session.exec(tagged.with_for_update())).all()
        for agent in agents:
            await tag_store.set_tags(session, agent, replaced(tag_store.tags_of(agent)), caller)
        run_ids = sorted({event.subject_id for event in await session.exec(on_runs)})
        for run_id in run_ids:
            had = await tag_store.of_run(session, org_id, run_id)
            await tag_store.set_tags(session, run_id, replaced(had), caller)
        await session.exec(delete(TagNote).filter_by(org_id=org_id, **named))
        if new and new.key:
            await tag_store.set_note(session, org_id, new.key, new.value, color)
    return Removed(
        **named,
        removed_from_workflow_count=len(agents),
        removed_from_run_count=len(run_ids),
        removed_count=len(agents) + len(run_ids),
    )
