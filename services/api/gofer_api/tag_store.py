"""Storing tags. Every change passes `set_tags`, which writes its history."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import ColumnElement, cast
from sqlalchemy.dialects.postgresql import JSONB, insert
from sqlmodel import col, or_
from sqlmodel.ext.asyncio.session import AsyncSession
from sqlmodel.sql.expression import SelectOfScalar

from gofer_common import tags
from gofer_common.db import lock, owned
from gofer_common.ids import new_id
from gofer_common.tables import AgentRow, ApiKey, TagEvent, TagNote, now
from gofer_common.tags import Tag


def tags_of(agent: AgentRow) -> list[Tag]:
    return [Tag(stored["key"], stored["value"]) for stored in agent.tags]


def in_force(org_id: str) -> SelectOfScalar[TagEvent]:
    """Oldest first."""
    holds = TagEvent.event_type == "set", col(TagEvent.superseded_at).is_(None)
    return owned(TagEvent, org_id).where(*holds).order_by(col(TagEvent.id))


async def of_run(session: AsyncSession, org_id: str, run_id: str) -> list[Tag]:
    """Nobody else can change them until the transaction ends."""
    await lock(session, f"tags/{org_id}")  # one for all runs: a rename may touch thousands
    found = await session.exec(in_force(org_id).where(TagEvent.subject_id == run_id))
    return [Tag(event.key, event.value) for event in found]


async def set_tags(
    session: AsyncSession, subject: AgentRow | str, wanted: Iterable[Tag], caller: ApiKey
) -> None:
    """Of a locked agent, or of a run by its id. A tag that stays keeps its time and author."""
    run_id, subject_id = (subject, subject) if isinstance(subject, str) else (None, subject.id)
    mine = in_force(caller.org_id).where(TagEvent.subject_id == subject_id)
    had = {Tag(event.key, event.value): event for event in await session.exec(mine)}

    def record(event_type: str, tag: Tag) -> TagEvent:
        about: dict[str, Any] = {
            "subject_id": subject_id,
            "run_id": run_id,
            "key": tag.key,
            "value": tag.value,
        }
        event = TagEvent(
            id=new_id("tage"),
            org_id=caller.org_id,
            event_type=event_type,
            set_by=caller.id,
            **about,
        )
        session.add(event)
        return event

    current = {
        tag: had.pop(tag) if tag in had else record("set", tag) for tag in tags.distinct(wanted)
    }
    for tag, event in had.items():
        event.superseded_at = now()
        if all(other.slot != tag.slot for other in current):
            record("delete", tag)
    if isinstance(subject, AgentRow):
        subject.tags = [
            event.model_dump(include={"key", "value", "set_by"})
            | {"set_at": event.created_at.isoformat()}
            for event in current.values()
        ]


async def set_note(session: AsyncSession, org_id: str, key: str, value: str, text: str) -> None:
    note = TagNote(id=new_id("tagn"), org_id=org_id, key=key, value=value, text=text)
    await session.exec(
        insert(TagNote)
        .values(note.model_dump())
        .on_conflict_do_update(index_elements=["org_id", "key", "value"], set_={"text": text})
    )


def conditions(filters: list[str]) -> list[ColumnElement[bool]]:
    """An agent must match every term, but only one of several values of a key."""
    groups: dict[tuple[str, str], list[ColumnElement[bool]]] = {}
    for term in filter(str.strip, ",".join(filters).split(",")):
        key, colon, value = (part.strip() for part in term.partition(":"))
        if not colon:
            groups["label", key] = [has(value=key)]
        else:
            wanted = has(key=key) if value == "*" else has(key=key, value=value)
            groups.setdefault(("key", key), []).append(wanted)
    return [or_(*group) for group in groups.values()]


def has(**fields: str) -> ColumnElement[bool]:
    return cast(AgentRow.tags, JSONB).contains([fields])
