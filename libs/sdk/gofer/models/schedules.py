"""Runs that start by the clock."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypedDict

from gofer.models.base import Model


class Firing(Model):
    due_at: datetime
    outcome: str  # "started", "skipped", "missed" or "failed"
    reason: str | None
    run_id: str | None


class Schedule(Model):
    workflow_schedule_id: str
    workflow_permanent_id: str
    workflow_title: str | None = None  # in lists
    name: str | None
    description: str | None
    parameters: dict[str, Any]
    timezone: str
    cron_expression: str | None
    interval_seconds: int | None
    first_fire_at: datetime | None
    run_at: datetime | None
    enabled: bool
    dispatch_status: str | None
    next_run: datetime | None
    next_runs: list[datetime] = []  # not in lists
    last_firing: Firing | None


class ScheduleSettings(TypedDict, total=False):
    timezone: str
    cron_expression: str | None
    interval_seconds: int | None
    first_fire_at: datetime | None
    run_at: datetime | None
    enabled: bool
    parameters: Mapping[str, Any]
    name: str | None
    description: str | None
