"""Tagging agents, and the tags that an organization uses."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, cast
from sqlalchemy.dialects.postgresql import JSONB
from sqlmodel import col, or_

from gofer_api.agents.access import OwnAgent, living, locked
from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_api.wire import Body
from gofer_common import tags
from gofer_common.db import Database
from gofer_common.errors import ConflictError, InvalidError, NotFoundError
from gofer_common.tables import AgentRow, ApiKey, now
from gofer_common.tags import MAX_TAGS, Tag

router = APIRouter()
catalog = APIRouter()


class TagInput(Body):
    key: str | None = None
    value: str


class TagTarget(Body):
    """A key, a label (`value` alone), or a key with one value."""

    key: str | None = None
    value: str | None = None

    def matches(self, tag: Tag) -> bool:
        return tag.key == self.key and self.value in (tag.value, None)


class TagChanges(Body):
    unsupported = {"colors": ()}

    tags: list[TagInput] = Field([], max_length=MAX_TAGS)
    tags_to_delete: list[TagTarget] = Field([], max_length=MAX_TAGS)


class OneValue(Body):
    value: str


class Renaming(OneValue):
    new_value: str


class TagView(BaseModel):
    key: str | None
    value: str
    source: str = "manual"
    set_at: datetime
    set_by: str  # the id of an API key


class TagsView(BaseModel):
    workflow_permanent_id: str
    tags: list[TagView]


class KeyView(BaseModel):
    key: str
    workflow_count: int


class ValueView(KeyView):
    value: str
    color: str = "gray"  # Skyvern's SDK needs one


class Removed(BaseModel):
    key: str
    value: str | None = None
    removed_from_workflow_count: int


class Renamed(BaseModel):
    key: str
    value: str
    color: str = "gray"
    renamed_workflow_count: int


@router.get("/{agent_id}/tags")
async def get_tags(agent: OwnAgent) -> TagsView:
    return TagsView.model_validate({"workflow_permanent_id": agent.id, "tags": agent.tags})


@router.post("/{agent_id}/tags")
async def change_tags(
    agent: OwnAgent, body: TagChanges, caller: Caller, platform: AppPlatform
) -> TagsView:
    """Deletes, and then sets. A key's new value replaces its old one."""
    if TagTarget() in body.tags_to_delete:
        raise InvalidError("Each of tags_to_delete needs a key or a value.")
    added = tags.distinct(Tag(tag.key or None, tag.value) for tag in body.tags)
    replaced = {tag.slot for tag in added}
    async with platform.db.transaction() as session:
        agent = await locked(session, agent)
        kept = [
            tag
            for tag in tags_of(agent)
            if tag.slot not in replaced and not any(t.matches(tag) for t in body.tags_to_delete)
        ]
        set_tags(agent, [*kept, *added], caller)
    return await get_tags(agent)


@router.delete("/{agent_id}/tags/{key}")
async def delete_tag(agent: OwnAgent, key: str, caller: Caller, platform: AppPlatform) -> TagsView:
    changes = TagChanges(tags_to_delete=[TagTarget(key=key)])
    return await change_tags(agent, changes, caller, platform)


@catalog.get("/tag-keys")
async def list_tag_keys(caller: Caller, platform: AppPlatform) -> list[KeyView]:
    counts = Counter(key for key, _ in await _in_use(platform.db, caller.org_id))
    return [KeyView(key=key, workflow_count=count) for key, count in counts.items()]


@catalog.get("/tag-values")
async def list_tag_values(caller: Caller, platform: AppPlatform, key: str = "") -> list[ValueView]:
    counts = Counter(await _in_use(platform.db, caller.org_id))
    return [
        ValueView(key=its_key, value=value, workflow_count=count)
        for (its_key, value), count in counts.items()
        if key in ("", its_key)
    ]


@catalog.delete("/tag-keys/{key}")
async def delete_tag_key(key: str, caller: Caller, platform: AppPlatform) -> Removed:
    """From every agent."""
    count = await _replace_everywhere(platform.db, caller, TagTarget(key=key), None)
    return Removed(key=key, removed_from_workflow_count=count)


@catalog.delete("/tag-values/{key}")
async def delete_tag_value(
    key: str, body: OneValue, caller: Caller, platform: AppPlatform
) -> Removed:
    """From every agent."""
    target = TagTarget(key=key, value=body.value)
    count = await _replace_everywhere(platform.db, caller, target, None)
    return Removed(key=key, value=body.value, removed_from_workflow_count=count)


@catalog.patch("/tag-values/{key}/rename")
async def rename_tag_value(
    key: str, body: Renaming, caller: Caller, platform: AppPlatform
) -> Renamed:
    """On every agent."""
    new = Tag(key, body.new_value)
    if (key, new.value) in await _in_use(platform.db, caller.org_id):
        raise ConflictError(f"The tag {new} is already in use.")
    target = TagTarget(key=key, value=body.value)
    count = await _replace_everywhere(platform.db, caller, target, new)
    return Renamed(key=key, value=new.value, renamed_workflow_count=count)


def tags_of(agent: AgentRow) -> list[Tag]:
    return [Tag(stored["key"], stored["value"]) for stored in agent.tags]


def set_tags(agent: AgentRow, wanted: Iterable[Tag], caller: ApiKey) -> None:
    """A tag that the agent already has keeps its time and author."""
    had = dict(zip(tags_of(agent), agent.tags, strict=True))
    stamp = {"set_at": now().isoformat(), "set_by": caller.id}
    agent.tags = [
        had.get(tag) or {"key": tag.key, "value": tag.value, **stamp}
        for tag in tags.distinct(wanted)
    ]


def conditions(filters: list[str]) -> list[ColumnElement[bool]]:
    """An agent must match every term, but only one of several values of a key."""
    groups: dict[tuple[str, str], list[ColumnElement[bool]]] = {}
    for term in filter(str.strip, ",".join(filters).split(",")):
        key, colon, value = (part.strip() for part in term.partition(":"))
        if not colon:
            groups["label", key] = [_has(value=key)]
        else:
            wanted = _has(key=key) if value == "*" else _has(key=key, value=value)
            groups.setdefault(("key", key), []).append(wanted)
    return [or_(*group) for group in groups.values()]


def _has(**fields: str) -> ColumnElement[bool]:
    return cast(AgentRow.tags, JSONB).contains([fields])


async def _in_use(db: Database, org_id: str) -> list[tuple[str, str]]:
    """Each key and value, once for each agent that has it."""
    agents = await db.all(living(org_id))
    return sorted((tag.key, tag.value) for agent in agents for tag in tags_of(agent) if tag.key)


async def _replace_everywhere(
    db: Database, caller: ApiKey, target: TagTarget, new: Tag | None
) -> int:
    query = living(caller.org_id).where(_has(**target.model_dump(exclude_none=True)))
    async with db.transaction() as session:
        agents = (await session.exec(query.order_by(col(AgentRow.id)).with_for_update())).all()
        for agent in agents:
            replaced = (new if target.matches(tag) else tag for tag in tags_of(agent))
            set_tags(agent, filter(None, replaced), caller)
    if not agents:
        raise NotFoundError(f"No agent has the tag {target.key}:{target.value or '*'}.")
    return len(agents)
