# Generated from gofer/aio/agents.py by `make sdk`. Do not edit.
"""Saved agents, and their folders and tags."""

import builtins
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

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
from gofer.sync.transport import Resource
from gofer.wire import agent_file, segment


class Agents(Resource):
    def check(self, definition: Definition) -> Verdict:
        """What saving would say. Nothing is stored."""
        return Verdict(
            **self._transport.request("POST", "/agents/check", json=agent_file(definition))
        )

    def create(self, definition: Definition) -> SavedAgent:
        """If it is refused, the GoferError has every one of its `faults`."""
        return SavedAgent(**self._transport.request("POST", "/agents", json=agent_file(definition)))

    def update(self, agent_id: str, definition: Definition, if_changed: bool = False) -> SavedAgent:
        """A new version, unless `if_changed` is set and it would equal the last."""
        options = {"json": agent_file(definition), "params": {"if_changed": if_changed}}
        return SavedAgent(**self._transport.request("POST", _path(agent_id), **options))

    def get(self, agent_id: str, version: int | None = None) -> Agent:
        return Agent(**self._transport.request("GET", _path(agent_id), params={"version": version}))

    def definition(self, agent_id: str, version: int | None = None) -> dict[str, Any]:
        """The document that `create` and `update` take."""
        path = f"{_path(agent_id)}/definition"
        return dict(self._transport.request("GET", path, params={"version": version}))

    def versions(self, agent_id: str) -> builtins.list[Agent]:
        """Newest first."""
        items = self._transport.request("GET", f"{_path(agent_id)}/versions")
        return [Agent(**item) for item in items]

    def list(
        self, search: str = "", tags: Sequence[str] = (), folder_id: str = ""
    ) -> builtins.list[Agent]:
        """The latest version of each. A tag is `label`, `key:value` or `key:*`."""
        return list(self.iterate(search, tags, folder_id))

    def iterate(
        self, search: str = "", tags: Sequence[str] = (), folder_id: str = ""
    ) -> Iterator[Agent]:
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
    ) -> Iterator[AgentRunSummary]:
        """Of one agent or of all, newest first."""
        return self._transport.each(
            AgentRunSummary,
            f"{_path(agent_id)}/runs" if agent_id else "/agents/runs",
            status=status,
            error_code=error_code,
            created_at_start=since,
            created_at_end=until,
        )

    def move(self, agent_id: str, folder_id: str | None) -> Agent:
        body = {"folder_id": folder_id}
        return Agent(**self._transport.request("PUT", f"{_path(agent_id)}/folder", json=body))

    def tag(self, agent_id: str, add: Sequence[str] = (), remove: Sequence[str] = ()) -> None:
        """Each is `label` or `key:value`."""
        body = _tag_changes(add, remove)
        self._transport.request("POST", f"{_path(agent_id)}/tags", json=body)

    def tags(self, agent_id: str) -> builtins.list[Tag]:
        reply = self._transport.request("GET", f"{_path(agent_id)}/tags")
        return [Tag(**tag) for tag in reply["tags"]]

    def untag(self, agent_id: str, key: str) -> None:
        """Whatever the key's value."""
        self._transport.request("DELETE", f"{_path(agent_id)}/tags/{segment(key)}")

    def generate_schema(self, goal: str, current: Any = None) -> dict[str, Any]:
        """Has the model write the JSON Schema of what `goal` extracts."""
        body = {"goal": goal, "current_schema": current}
        reply = self._transport.request("POST", "/schemas/generate", json=body)
        return dict(reply["data_schema"])

    def import_curl(self, command: str) -> ImportedCurl:
        """The HTTP Request block that does what the command does."""
        body = {"command": command}
        return ImportedCurl(**self._transport.request("POST", "/curl/import", json=body))

    def delete(self, agent_id: str) -> None:
        self._transport.request("POST", f"{_path(agent_id)}/delete")

    def schema(self) -> dict[str, Any]:
        """The JSON Schema of an agent file."""
        return dict(self._transport.request("GET", "/agents/schema.json"))


class Folders(Resource):
    def create(self, title: str, description: str | None = None) -> Folder:
        body = {"title": title, "description": description}
        return Folder(**self._transport.request("POST", "/folders", json=body))

    def list(self) -> builtins.list[Folder]:
        return self._transport.every(Folder, "/folders")

    def get(self, folder_id: str) -> Folder:
        return Folder(**self._transport.request("GET", f"/folders/{segment(folder_id)}"))

    def update(
        self, folder_id: str, *, title: str | None = None, description: str | None = None
    ) -> Folder:
        path, body = f"/folders/{segment(folder_id)}", {"title": title, "description": description}
        return Folder(**self._transport.request("PUT", path, json=body))

    def delete(self, folder_id: str) -> None:
        """Its agents stay."""
        self._transport.request("DELETE", f"/folders/{segment(folder_id)}")


class Tags(Resource):
    """Across the organization's agents and runs."""

    def keys(self) -> list[Tag]:
        return [Tag(**item) for item in self._transport.request("GET", "/tag-keys")]

    def values(self, key: str | None = None) -> list[Tag]:
        items = self._transport.request("GET", "/tag-values", params={"key": key})
        return [Tag(**item) for item in items]

    def rename(self, key: str, value: str, new_value: str) -> None:
        body = {"value": value, "new_value": new_value}
        self._transport.request("PATCH", f"/tag-values/{segment(key)}/rename", json=body)

    def describe(self, key: str, description: str | None) -> None:
        body = {"description": description}
        self._transport.request("PATCH", f"/tag-keys/{segment(key)}", json=body)

    def color(self, key: str, value: str, color: str) -> None:
        body = {"value": value, "color": color}
        self._transport.request("PATCH", f"/tag-values/{segment(key)}", json=body)

    def of_run(self, run_id: str) -> list[Tag]:
        reply = self._transport.request("GET", f"/runs/{segment(run_id)}/tags")
        return [Tag(**tag) for tag in reply["tags"]]

    def tag_run(self, run_id: str, add: Sequence[str] = (), remove: Sequence[str] = ()) -> None:
        """Each is `label` or `key:value`."""
        body = _tag_changes(add, remove)
        self._transport.request("POST", f"/runs/{segment(run_id)}/tags", json=body)

    def untag_run(self, run_id: str, key: str) -> None:
        self._transport.request("DELETE", f"/runs/{segment(run_id)}/tags/{segment(key)}")

    def history(self, agent_id: str) -> list[TagEvent]:
        """Newest first."""
        reply = self._transport.request("GET", f"{_path(agent_id)}/tags/history")
        return [TagEvent(**event) for event in reply["events"]]

    def run_history(self, run_id: str) -> list[TagEvent]:
        """Newest first."""
        reply = self._transport.request("GET", f"/runs/{segment(run_id)}/tags/history")
        return [TagEvent(**event) for event in reply["events"]]

    def delete_key(self, key: str) -> None:
        self._transport.request("DELETE", f"/tag-keys/{segment(key)}")

    def delete_value(self, key: str, value: str) -> None:
        body = {"value": value}
        self._transport.request("DELETE", f"/tag-values/{segment(key)}", json=body)


def _path(agent_id: str) -> str:
    return f"/agents/{segment(agent_id)}"


def _tag_changes(add: Sequence[str], remove: Sequence[str]) -> dict[str, Any]:
    return {"tags": [*map(_tag, add)], "tags_to_delete": [*map(_tag, remove)]}


def _tag(text: str) -> dict[str, str]:
    key, colon, value = text.partition(":")
    return {"key": key, "value": value} if colon else {"value": text}
