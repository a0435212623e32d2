"""Schedules, and what came of each firing."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field

from gofer_common.tables.base import Moment, Owned, Prose, now, owing_webhooks


class Schedule(Owned, table=True):
    """The record. Its Temporal Schedule is an alarm clock, which is set from this row."""

    __tablename__ = "schedules"
    __table_args__ = (Index("schedules_by_agent", "org_id", "agent_id"),)

    agent_id: str = Field(foreign_key="agents.id", ondelete="CASCADE")
    api_key_id: str  # signs its runs' webhooks
    name: str | None = Field(default=None, sa_type=Prose)
    description: str | None = Field(default=None, sa_type=Prose)
    parameters: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)
    timezone: str = "UTC"
    cron_expression: str | None = None
    interval_seconds: int | None = None
    first_fire_at: datetime | None = Field(default=None, sa_type=Moment)
    run_at: datetime | None = Field(default=None, sa_type=Moment)
    enabled: bool = True
    dispatch_status: str | None = None  # of a one-off: "pending", "fired", "canceled" or "failed"
    run_id: str | None = None  # the latest that it started

    due_at: datetime | None = Field(default=None, sa_type=Moment)  # the first firing not dealt with
    revision: int = 1  # raised by each change and each firing
    alarm_revision: int = 0  # the one that Temporal has
    modified_at: datetime = Field(default_factory=now, sa_type=Moment)
    deleted_at: datetime | None = Field(default=None, sa_type=Moment)  # until Temporal's is gone


class Firing(Owned, table=True):
    __tablename__ = "firings"
    __table_args__ = (owing_webhooks("firings"),)

    schedule_id: str = Field(foreign_key="schedules.id", ondelete="CASCADE", index=True)
    due_at: datetime = Field(sa_type=Moment)
    outcome: str  # "started", "skipped", "missed" or "failed"
    reason: str | None = Field(default=None, sa_type=Prose)
    run_id: str | None = None
    webhook_due_at: datetime | None = Field(default=None, sa_type=Moment)  # while it is owed
