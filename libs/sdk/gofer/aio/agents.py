"""Saved agents, and their folders and tags."""

import builtins
from collections.abc import AsyncIterator, Sequence
from datetime import datetime
from typing import Any

from gofer.aio.transport import AsyncResource
from gofer.models.agents import (
    Agent,
    Definition,
    Folder,
    ImportedCurl,
    SavedAgent,
    Tag,
    TagEvent,
    Verdict,
)
from gofer.models.runs import AgentRunSummary
from gofer.wire import agent_file, segment


class AsyncAgents(AsyncResource):
    async def check(self, definition: Definition) -> Verdict:
        """What saving would say. Nothing is stored."""
        return Verdict(
            **await self._transport.request("POST", "/agents/check", json=agent_file(definition))
        )

    async def create(self, definition: Definition) -> SavedAgent:
        """If it is refused, the GoferError has every one of its `faults`."""
        return SavedAgent(
            **await self._transport.request("POST", "/agents", json=agent_file(definition))
        )

    async def update(
        self, agent_id: str, definition: Definition, if_changed: bool = False
    ) -> SavedAgent:
        """A new version, unless `if_changed` is set and it would equal the last."""
        options = {"json": agent_file(definition), "params": {"if_changed": if_changed}}
        return SavedAgent(**await self._transport.request("POST", _path(agent_id), **options))

    async def get(self, agent_id: str, version: int | None = None) -> Agent:
        return Agent(
            **await self._transport.request("GET", _path(agent_id), params={"version": version})
        )

    async def definition(self, agent_id: str, version: int | None = None) -> dict[str, Any]:
        """The document that `create` and `update` take."""
        path = f"{_path(agent_id)}/definition"
        return dict(await self._transport.request("GET", path, params={"version": version}))

    async def versions(self, agent_id: str) -> builtins.list[Agent]:
        """Newest first."""
        items = await self._transport.request("GET", f"{_path(agent_id)}/versions")
        return [Agent(**item) for item in items]

    async def list(
        self, search: str = "", tags: Sequence[str] = (), folder_id: str = ""
    ) -> builtins.list[Agent]:
        """The latest version of each. A tag is `label`, `key:value` or `key:*`."""
        return [agent async for agent in self.iterate(search, tags, folder_id)]

    def iterate(
        self, search: str = "", tags: Sequence[str] = (), folder_id: str = ""
    ) -> AsyncIterator[Agent]:
        """As `list`, fetching a page at a time."""
        return self._transport.each(
            Agent, "/agents", search_key=search, tags=tags, folder_id=folder_id
        )

    def runs(
        self,
        agent_id: str | None = None,
        *,
        status: Sequence[str] = (),
        error_code: str = "",
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> AsyncIterator[AgentRunSummary]:
        """Of one agent or of all, newest first."""
        return self._transport.each(
            AgentRunSummary,
            f"{_path(agent_id)}/runs" if agent_id else "/agents/runs",
            status=status,
            error_code=error_code,
            created_at_start=since,
            created_at_end=until,
        )

    async def move(self, agent_id: str, folder_id: str | None) -> Agent:
        body = {"folder_id": folder_id}
        return Agent(**await self._transport.request("PUT", f"{_path(agent_id)}/folder", json=body))

    async def tag(self, agent_id: str, add: Sequence[str] = (), remove: Sequence[str] = ()) -> None:
        """Each is `label` or `key:value`."""
        body = _tag_changes(add, remove)
        await self._transport.request("POST", f"{_path(agent_id)}/tags", json=body)

    async def tags(self, agent_id: str) -> builtins.list[Tag]:
        reply = await self._transport.request("GET", f"{_path(agent_id)}/tags")
        return [Tag(**tag) for tag in reply["tags"]]

    async def untag(self, agent_id: str, key: str) -> None:
        """Whatever the key's value."""
        await self._transport.request("DELETE", f"{_path(agent_id)}/tags/{segment(key)}")

    async def generate_schema(self, goal: str, current: Any = None) -> dict[str, Any]:
        """Has the model write the JSON Schema of what `goal` extracts."""
        body = {"goal": goal, "current_schema": current}
        reply = await self._transport.request("POST", "/schemas/generate", json=body)
        return dict(reply["data_schema"])

    async def import_curl(self, command: str) -> ImportedCurl:
        """The HTTP Request block that does what the command does."""
        body = {"command": command}
        return ImportedCurl(**await self._transport.request("POST", "/curl/import", json=body))

    async def delete(self, agent_id: str) -> None:
        await self._transport.request("POST", f"{_path(agent_id)}/delete")

    async def schema(self) -> dict[str, Any]:
        """The JSON Schema of an agent file."""
        return dict(await self._transport.request("GET", "/agents/schema.json"))


class AsyncFolders(AsyncResource):
    async def create(self, title: str, description: str | None = None) -> Folder:
        body = {"title": title, "description": description}
        return Folder(**await self._transport.request("POST", "/folders", json=body))

    async def list(self) -> builtins.list[Folder]:
        return await self._transport.every(Folder, "/folders")

    async def get(self, folder_id: str) -> Folder:
        return Folder(**await self._transport.request("GET", f"/folders/{segment(folder_id)}"))

    async def update(
        self, folder_id: str, *, title: str | None = None, description: str | None = None
    ) -> Folder:
        path, body = f"/folders/{segment(folder_id)}", {"title": title, "description": description}
        return Folder(**await self._transport.request("PUT", path, json=body))

    async def delete(self, folder_id: str) -> None:
        """Its agents stay."""
        await self._transport.request("DELETE", f"/folders/{segment(folder_id)}")


class AsyncTags(AsyncResource):
    """Across the organization's agents and runs."""

    async def keys(self) -> list[Tag]:
        return [Tag(**item) for item in await self._transport.request("GET", "/tag-keys")]

    async def values(self, key: str | None = None) -> list[Tag]:
        items = await self._transport.request("GET", "/tag-values", params={"key": key})
        return [Tag(**item) for item in items]

    async def rename(self, key: str, value: str, new_value: str) -> None:
        body = {"value": value, "new_value": new_value}
        await self._transport.request("PATCH", f"/tag-values/{segment(key)}/rename", json=body)

    async def describe(self, key: str, description: str | None) -> None:
        body = {"description": description}
        await self._transport.request("PATCH", f"/tag-keys/{segment(key)}", json=body)

    async def color(self, key: str, value: str, color: str) -> None:
        body = {"value": value, "color": color}
        await self._transport.request("PATCH", f"/tag-values/{segment(key)}", json=body)

    async def of_run(self, run_id: str) -> list[Tag]:
        reply = await self._transport.request("GET", f"/runs/{segment(run_id)}/tags")
        return [Tag(**tag) for tag in reply["tags"]]

    async def tag_run(
        self, run_id: str, add: Sequence[str] = (), remove: Sequence[str] = ()
    ) -> None:
        """Each is `label` or `key:value`."""
        body = _tag_changes(add, remove)
        await self._transport.request("POST", f"/runs/{segment(run_id)}/tags", json=body)

    async def untag_run(self, run_id: str, key: str) -> None:
        await self._transport.request("DELETE", f"/runs/{segment(run_id)}/tags/{segment(key)}")

    async def history(self, agent_id: str) -> list[TagEvent]:
        """Newest first."""
        reply = await self._transport.request("GET", f"{_path(agent_id)}/tags/history")
        return [TagEvent(**event) for event in reply["events"]]

    async def run_history(self, run_id: str) -> list[TagEvent]:
        """Newest first."""
        reply = await self._transport.request("GET", f"/runs/{segment(run_id)}/tags/history")
        return [TagEvent(**event) for event in reply["events"]]

    async def delete_key(self, key: str) -> None:
        await self._transport.request("DELETE", f"/tag-keys/{segment(key)}")

    async def delete_value(self, key: str, value: str) -> None:
        body = {"value": value}
        await self._transport.request("DELETE", f"/tag-values/{segment(key)}", json=body)


def _path(agent_id: str) -> str:
    return f"/agents/{segment(agent_id)}"


def _tag_changes(add: Sequence[str], remove: Sequence[str]) -> dict[str, Any]:
    return {"tags": [*map(_tag, add)], "tags_to_delete": [*map(_tag, remove)]}


def _tag(text: str) -> dict[str, str]:
    key, colon, value = text.partition(":")
    return {"key": key, "value": value} if colon else {"value": text}
