"""Agents, their versions and their routines."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field

from gofer_common.tables.base import Moment, Owned, Prose, now


class Folder(Owned, table=True):
    __tablename__ = "folders"
    __table_args__ = (Index("folders_by_org", "org_id", "id"),)

    title: str
    description: str | None = None
    modified_at: datetime = Field(default_factory=now, sa_type=Moment)


class AgentRow(Owned, table=True):
    """An agent across its versions. Deleting it keeps the row, for the runs that name it."""

    __tablename__ = "agents"
    __table_args__ = (Index("agents_by_org", "org_id", "id"),)

    version: int = 1  # the latest
    turns: int = 0  # runs that have taken a credential from a pool
    folder_id: str | None = Field(default=None, foreign_key="folders.id", ondelete="SET NULL")
    # Each has a `value`, a `key` or null, `set_at` and `set_by`.
    tags: list[dict[str, Any]] = Field(default_factory=list, sa_type=JSON)
    modified_at: datetime = Field(default_factory=now, sa_type=Moment)
    deleted_at: datetime | None = Field(default=None, sa_type=Moment)


class AgentVersion(Owned, table=True):
    """Never changes."""

    __tablename__ = "agent_versions"
    __table_args__ = (Index("versions_by_agent", "agent_id", "version", unique=True),)

    agent_id: str = Field(foreign_key="agents.id", ondelete="CASCADE")
    version: int
    title: str
    body: dict[str, Any] = Field(sa_type=JSON)  # an Agent
    credential_ids: list[str] = Field(default_factory=list, sa_type=JSON)
    written_urls: list[str] = Field(default_factory=list, sa_type=JSON)
    source_digest: str = ""  # of the file as it was sent; keyed, as it may have held secrets


class Delivery(Owned, table=True):
    """A file that a run of the agent has delivered. The id is `deliveries.key_of` it."""

    __tablename__ = "deliveries"

    agent_id: str = Field(foreign_key="agents.id", ondelete="CASCADE")


class RoutineVersion(Owned, table=True):
    """Only its standing ever changes."""

    __tablename__ = "routines"
    __table_args__ = (
        Index("routine_versions", "org_id", "key", "version", unique=True),
        Index("routine_families", "org_id", "family"),
    )

    key: str  # RoutineTask.key
    family: str | None = None  # RoutineTask.family, if it has fixed inputs
    fixed: str = ""  # their names, with spaces between
    spent: dict[str, Any] | None = Field(default=None, sa_type=JSON)  # a Spending: on learning it
    version: int
    status: str  # "active", "held" or "superseded"
    pinned: bool = False  # it stays active: what is learned meanwhile is held
    held_because: str | None = Field(default=None, sa_type=Prose)
    body: dict[str, Any] = Field(sa_type=JSON)  # a Routine
    source_run_id: str | None = None  # None when imported
