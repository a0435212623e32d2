# Generated from gofer/aio/schedules.py by `make sdk`. Do not edit.
"""Runs that start by the clock."""

import builtins
from itertools import count
from typing import Any, Unpack

from gofer.models.schedules import Firing, Schedule, ScheduleSettings
from gofer.sync.transport import Resource
from gofer.wire import segment


class Schedules(Resource):
    def create(self, agent_id: str, **settings: Unpack[ScheduleSettings]) -> Schedule:
        """Give a `timezone`, and one of `cron_expression`, `interval_seconds` and `run_at`."""
        return self._one("POST", _path(agent_id), json=settings)

    def update(
        self, agent_id: str, schedule_id: str, **settings: Unpack[ScheduleSettings]
    ) -> Schedule:
        """Replaces all of its settings."""
        return self._one("PUT", _path(agent_id, schedule_id), json=settings)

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

    def of_agent(self, agent_id: str) -> builtins.list[Schedule]:
        reply = self._transport.request("GET", _path(agent_id))
        return [Schedule(**item) for item in reply["schedules"]]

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
