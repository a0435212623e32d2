"""Saved agents, and their folders and tags."""

import builtins
from collections.abc import Sequence
from typing import Any

from gofer.models import Agent, Folder, SavedAgent, Verdict
from gofer.transport import Transport, segment

Definition = str | dict[str, Any]  # an agent file's text, YAML or JSON, or its document


class Agents:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def check(self, definition: Definition) -> Verdict:
        """What saving would say. Nothing is stored."""
        return Verdict(**self._transport.request("POST", "/agents/check", json=_file(definition)))

    def create(self, definition: Definition) -> SavedAgent:
        """If it is refused, the GoferError has every one of its `faults`."""
        return SavedAgent(**self._transport.request("POST", "/agents", json=_file(definition)))

    def update(self, agent_id: str, definition: Definition, if_changed: bool = False) -> SavedAgent:
        """A new version, unless `if_changed` is set and it would equal the last."""
        options = {"json": _file(definition), "params": {"if_changed": if_changed}}
        return SavedAgent(**self._transport.request("POST", _path(agent_id), **options))

    def get(self, agent_id: str, version: int | None = None) -> Agent:
        return Agent(**self._transport.request("GET", _path(agent_id), params=_at(version)))

    def definition(self, agent_id: str, version: int | None = None) -> dict[str, Any]:
        """The document that `create` and `update` take."""
        path = f"{_path(agent_id)}/definition"
        return dict(self._transport.request("GET", path, params=_at(version)))

    def versions(self, agent_id: str) -> builtins.list[Agent]:
        """Newest first."""
        items = self._transport.request("GET", f"{_path(agent_id)}/versions")
        return [Agent(**item) for item in items]

    def list(
        self, search: str = "", tags: Sequence[str] = (), folder_id: str = ""
    ) -> builtins.list[Agent]:
        """The latest version of each. A tag is `label`, `key:value` or `key:*`."""
        items = self._transport.pages("/agents", search_key=search, tags=tags, folder_id=folder_id)
        return [Agent(**item) for item in items]

    def move(self, agent_id: str, folder_id: str | None) -> Agent:
        body = {"folder_id": folder_id}
        return Agent(**self._transport.request("PUT", f"{_path(agent_id)}/folder", json=body))

    def tag(self, agent_id: str, add: Sequence[str] = (), remove: Sequence[str] = ()) -> None:
        """Each is `label` or `key:value`."""
        body = {"tags": [*map(_tag, add)], "tags_to_delete": [*map(_tag, remove)]}
        self._transport.request("POST", f"{_path(agent_id)}/tags", json=body)

    def delete(self, agent_id: str) -> None:
        self._transport.request("POST", f"{_path(agent_id)}/delete")

    def schema(self) -> dict[str, Any]:
        """The JSON Schema of an agent file."""
        return dict(self._transport.request("GET", "/agents/schema.json"))


class Folders:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def create(self, title: str, description: str | None = None) -> Folder:
        body = {"title": title, "description": description}
        return Folder(**self._transport.request("POST", "/folders", json=body))

    def list(self) -> builtins.list[Folder]:
        return [Folder(**item) for item in self._transport.pages("/folders")]

    def delete(self, folder_id: str) -> None:
        """Its agents stay."""
        self._transport.request("DELETE", f"/folders/{segment(folder_id)}")


def _path(agent_id: str) -> str:
    return f"/agents/{segment(agent_id)}"


def _file(definition: Definition) -> dict[str, Definition]:
    return {"yaml_definition" if isinstance(definition, str) else "json_definition": definition}


def _at(version: int | None) -> dict[str, int]:
    return {} if version is None else {"version": version}


def _tag(text: str) -> dict[str, str]:
    key, colon, value = text.partition(":")
    return {"key": key, "value": value} if colon else {"value": text}
