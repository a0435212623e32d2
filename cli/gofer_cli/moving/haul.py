"""What is to be imported, wherever it came from, and what became of it."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

ORIGIN_KEY = "imported-from"  # the tag by which a second import knows an agent


@dataclass
class Item:
    """One agent."""

    source: str  # its file, or its id on the server
    document: Json = field(default_factory=dict, repr=False)
    lines: dict[str, int] = field(default_factory=dict)  # in that file, by a fault's place
    folder: str | None = None
    folder_description: str | None = None
    schedules: list[Json] = field(default_factory=list)

    origin: str = ""
    outcome: str = ""  # added, updated, kept, skipped or refused
    agent_id: str | None = None
    reasons: list[str] = field(default_factory=list)  # why it was refused or skipped
    attention: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        return str(self.document.get("title") or "")

    @property
    def old_id(self) -> str:
        given = self.document.get("workflow_permanent_id")
        return given if isinstance(given, str) and given.isidentifier() and len(given) < 99 else ""

    def end(self, outcome: str, *reasons: str) -> "Item":
        self.outcome, self.reasons = outcome, list(reasons)
        return self

    def note(self, text: str) -> None:
        if text not in self.attention:
            self.attention.append(text)


@dataclass
class Haul:
    items: list[Item]
    credentials: dict[str, Json] = field(default_factory=dict)  # as a server lists them, by id
    empty_folders: list[Json] = field(default_factory=list)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def objects(listed: Any) -> list[Json]:
    """A file may hold anything, and the check will say what is wrong with the rest."""
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def blocks_in(listed: Any) -> Iterator[Json]:
    for block in objects(listed):
        yield block
        yield from blocks_in(block.get("loop_blocks"))
