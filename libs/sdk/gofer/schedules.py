"""Runs that start by the clock."""

import builtins
from collections.abc import Mapping
from datetime import datetime
from itertools import count
from typing import Any, TypedDict, Unpack

from pydantic_core import to_jsonable_python

from gofer.models import Model
from gofer.transport import Transport, segment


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


class Settings(TypedDict, total=False):
    timezone: str
    cron_expression: str | None
    interval_seconds: int | None
    first_fire_at: datetime | None
    run_at: datetime | None
    enabled: bool
    parameters: Mapping[str, Any]
    name: str | None
    description: str | None


class Schedules:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def create(self, agent_id: str, **settings: Unpack[Settings]) -> Schedule:
        """Give a `timezone`, and one of `cron_expression`, `interval_seconds` and `run_at`."""
        return self._one("POST", _path(agent_id), json=to_jsonable_python(settings))

    def update(self, agent_id: str, schedule_id: str, **settings: Unpack[Settings]) -> Schedule:
        """Replaces all of its settings."""
        return self._one("PUT", _path(agent_id, schedule_id), json=to_jsonable_python(settings))

    def get(self, agent_id: str, schedule_id: str) -> Schedule:
        return self._one("GET", _path(agent_id, schedule_id))

    def list(self, search: str = "") -> builtins.list[Schedule]:
        found: builtins.list[Schedule] = []
        for page in count(1):
            params = {"page": page, "page_size": 100, "search": search}
            reply = self._transport.request("GET", "/schedules", params=params)
            found += [Schedule(**item) for item in reply["schedules"]]
            if page * reply["page_size"] >= reply["total_count"]:
                break
        return found

    def firings(self, agent_id: str, schedule_id: str, limit: int = 100) -> builtins.list[Firing]:
        """Newest first."""
        path = _path(agent_id, schedule_id, "firings")
        items = self._transport.request("GET", path, params={"page_size": limit})
        return [Firing(**item) for item in items]

    def enable(self, agent_id: str, schedule_id: str) -> Schedule:
        return self._one("POST", _path(agent_id, schedule_id, "enable"))

    def disable(self, agent_id: str, schedule_id: str) -> Schedule:
        return self._one("POST", _path(agent_id, schedule_id, "disable"))

    def cancel(self, agent_id: str, schedule_id: str) -> Schedule:
        """For a one-off that has not fired."""
        return self._one("POST", _path(agent_id, schedule_id, "cancel"))

    def delete(self, agent_id: str, schedule_id: str) -> None:
        self._transport.request("DELETE", _path(agent_id, schedule_id))

    def _one(self, method: str, path: str, **options: Any) -> Schedule:
        reply = self._transport.request(method, path, **options)
        return Schedule(**reply["schedule"], next_runs=reply["next_runs"])


def _path(agent_id: str, *rest: str) -> str:
    return "/".join(["/agents", segment(agent_id), "schedules", *map(segment, rest)])
