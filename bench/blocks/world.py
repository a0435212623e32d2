"""What a block's case is, and the loopback servers that stand in for the outside."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.support import agents
from tests.support.google import Google, answer
from tests.support.model import ScriptedModel
from tests.support.site import Site

from ..agents import Agents

Block = dict[str, Any]


@dataclass(frozen=True)
class Case:
    fields: Block
    shows: str = ""  # the JSON of its output must hold this
    brain: Callable[[Any], Any] | None = None  # the model, if it needs one
    before: Sequence[Block] = ()  # blocks that prepare for it; their time is taken off
    parameters: Sequence[Block] = ()
    status: str = "completed"
    meanwhile: Callable[[str], None] = lambda _run_id: None


@dataclass(frozen=True)
class Kind:
    make: Callable[[World, int], Case]
    unit: str
    sizes: tuple[int, int]


KINDS: dict[str, Kind] = {}


def case(unit: str, small: int, large: int, *also: str) -> Callable[[Any], Any]:
    """Registers a function as the case of the block type that it is named after."""

    def register(make: Callable[[World, int], Case]) -> Any:
        KINDS.update(dict.fromkeys((make.__name__, *also), Kind(make, unit, (small, large))))
        return make

    return register


class World:
    agents: Agents  # once the stack is up

    def __init__(self, stack: ExitStack, folder: Path) -> None:
        self.stack, self.folder = stack, folder
        self.site = stack.enter_context(closing(Site()))
        self.google = stack.enter_context(closing(Google()))
        self.model = stack.enter_context(closing(ScriptedModel()))
        self.settings = {
            "GOFER_GOOGLE_URL": self.google.url,
            "GOFER_SERPAPI_URL": self.site.url,
            "SERPAPI_API_KEY": "unused-key",
        }

    def serve(self, content: Any) -> str:
        path = f"/{len(self.site.routes)}"
        self.site[path] = content
        return f"{self.site.url}{path}"

    def fetching(self, value: Any) -> list[Block]:
        """A block after which `get_output.body` is `value`."""
        return [agents.block("http_request", "get", url=self.serve(answer(value)))]

    def upload(self, name: str, write: Callable[[Path], object]) -> str:
        write(path := self.folder / name)
        return self.agents.upload(path)

    def credential(self, kind: str, **credential: str) -> str:
        name = uuid.uuid4().hex
        body = {"name": f"{kind} {name}", "credential_type": kind, "credential": credential}
        made = self.agents.http.post("/v1/credentials", json=body).raise_for_status()
        return str(made.json()["credential_id"])


def records(count: int) -> list[dict[str, Any]]:
    return [{"id": f"R{n}", "name": f"Firm {n % 997}", "due": n % 400 / 4} for n in range(count)]


def prose(kilobytes: int) -> str:
    return "The goods arrive within thirty days of the order.\n" * 20 * kilobytes
