"""Runs that start by the clock."""

import builtins
from itertools import count
from typing import Any, Unpack

from gofer.aio.transport import AsyncResource
from gofer.models.schedules import Firing, Schedule, ScheduleSettings
from gofer.wire import segment


class AsyncSchedules(AsyncResource):
    async def create(self, agent_id: str, **settings: Unpack[ScheduleSettings]) -> Schedule:
        """Give a `timezone`, and one of `cron_expression`, `interval_seconds` and `run_at`."""
        return await self._one("POST", _path(agent_id), json=settings)

    async def update(
        self, agent_id: str, schedule_id: str, **settings: Unpack[ScheduleSettings]
    ) -> Schedule:
        """Replaces all of its settings."""
        return await self._one("PUT", _path(agent_id, schedule_id), json=settings)

    async def get(self, agent_id: str, schedule_id: str) -> Schedule:
        return await self._one("GET", _path(agent_id, schedule_id))

    async def list(self, search: str = "") -> builtins.list[Schedule]:
        found: builtins.list[Schedule] = []
        for page in count(1):
            params = {"page": page, "page_size": 100, "search": search}
            reply = await self._transport.request("GET", "/schedules", params=params)
            found += [Schedule(**item) for item in reply["schedules"]]
            if page * reply["page_size"] >= reply["total_count"]:
                break
        return found

    async def of_agent(self, agent_id: str) -> builtins.list[Schedule]:
        reply = await self._transport.request("GET", _path(agent_id))
        return [Schedule(**item) for item in reply["schedules"]]

    async def firings(
        self, agent_id: str, schedule_id: str, limit: int = 100
    ) -> builtins.list[Firing]:
        """Newest first."""
        path = _path(agent_id, schedule_id, "firings")
        items = await self._transport.request("GET", path, params={"page_size": limit})
        return [Firing(**item) for item in items]

    async def enable(self, agent_id: str, schedule_id: str) -> Schedule:
        return await self._one("POST", _path(agent_id, schedule_id, "enable"))

    async def disable(self, agent_id: str, schedule_id: str) -> Schedule:
        return await self._one("POST", _path(agent_id, schedule_id, "disable"))

    async def cancel(self, agent_id: str, schedule_id: str) -> Schedule:
        """For a one-off that has not fired."""
        return await self._one("POST", _path(agent_id, schedule_id, "cancel"))

    async def delete(self, agent_id: str, schedule_id: str) -> None:
        await self._transport.request("DELETE", _path(agent_id, schedule_id))

    async def _one(self, method: str, path: str, **options: Any) -> Schedule:
        reply = await self._transport.request(method, path, **options)
        return Schedule(**reply["schedule"], next_runs=reply["next_runs"])


def _path(agent_id: str, *rest: str) -> str:
    return "/".join(["/agents", segment(agent_id), "schedules", *map(segment, rest)])
