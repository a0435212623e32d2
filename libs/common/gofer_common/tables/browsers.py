"""Browser sessions and profiles."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Index, text
from sqlmodel import Field, SQLModel

from gofer_common.tables.base import Moment, Owned, Prose, now


class BrowserSession(Owned, table=True):
    """A run's own browser or, with `expires_at`, one that is kept between runs."""

    __tablename__ = "browser_sessions"
    __table_args__ = (
        Index("sessions_by_org", "org_id", "expires_at"),
        Index("sessions_open", "worker_id", postgresql_where=text("closed_at IS NULL")),
    )

    run_id: str | None = Field(default=None, foreign_key="runs.id", ondelete="CASCADE", index=True)
    lane: str = Field(default="", index=True)  # the run and, in a parallel loop, the item using it
    worker_id: str
    lease_until: datetime = Field(sa_type=Moment)
    closed_at: datetime | None = Field(default=None, sa_type=Moment)
    ending: str | None = None  # its last status: "completed", "timeout" or "failed"

    expires_at: datetime | None = Field(default=None, sa_type=Moment)
    reuse_key: str | None = None  # of one that an agent keeps for itself
    home: str | None = None  # the origin of the url that its caller wrote
    profile_id: str | None = None  # what it started from
    proxy_location: Any = Field(default=None, sa_type=JSON, nullable=True)
    saves_state: bool = False  # as it ends, so that a profile can still be made of it
    open_to_cdp: bool = False


class BrowserWorker(SQLModel, table=True):
    """A worker that takes new sessions."""

    __tablename__ = "browser_workers"

    id: str = Field(primary_key=True)
    capacity: int
    lease_until: datetime = Field(sa_type=Moment)


class BrowserWait(Owned, table=True):
    """A lane that is in line for a browser. The id is the lane's."""

    __tablename__ = "browser_waits"

    run_id: str = Field(foreign_key="runs.id", ondelete="CASCADE", index=True)
    workflow_id: str  # woken when it is called
    called_at: datetime | None = Field(default=None, sa_type=Moment)


class BrowserProfile(Owned, table=True):
    """Its state is in the store, under `profiles.state_key`."""

    __tablename__ = "browser_profiles"
    __table_args__ = (Index("profiles_by_agent", "org_id", "agent_id", "agent_key", unique=True),)

    name: str = Field(sa_type=Prose)
    description: str | None = Field(default=None, sa_type=Prose)
    agent_id: str | None = None  # of one that an agent keeps for itself
    agent_key: str | None = None  # a digest of what tells that agent's accounts apart
    saved_at: datetime | None = Field(default=None, sa_type=Moment)  # unset while it is empty
    modified_at: datetime = Field(default_factory=now, sa_type=Moment)
