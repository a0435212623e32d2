"""The Copilot's edits to a draft."""

from collections.abc import Iterator
from copy import deepcopy
from difflib import unified_diff
from typing import Any

import yaml
from pydantic import BaseModel

from gofer_common.contracts.agent import Agent
from gofer_orchestrator.blocks.loop import parse_block
from gofer_orchestrator.model import FaultyReplyError

Draft = dict[str, Any]


class Edit(BaseModel, extra="forbid"):
    settings: dict[str, Any] = {}
    parameters: list[dict[str, Any]] | None = None
    blocks: list[dict[str, Any]] = []
    remove: list[str] = []

    def applied_to(self, draft: Draft | None) -> Draft:
        changed = deepcopy(draft) or {"title": "New agent", "workflow_definition": {"blocks": []}}
        definition = changed["workflow_definition"]
        for name, value in self.settings.items():
            (changed if name in Agent.model_fields else definition)[name] = value
        if self.parameters is not None:
            definition["parameters"] = self.parameters
        for label in self.remove:
            body, index = _find(definition["blocks"], label)
            del body[index]
        for given in self.blocks:
            _put(definition["blocks"], dict(given))
        return changed


def written(agent: Agent) -> Draft:
    """With the blocks' defaults left out too."""
    draft = agent.written()
    definition = draft["workflow_definition"]
    definition["blocks"] = [_short(block) for block in definition["blocks"]]
    return draft


def as_yaml(draft: Draft | None) -> str:
    return yaml.safe_dump(draft, sort_keys=False, allow_unicode=True, width=100) if draft else ""


def diff(before: Draft | None, after: Draft) -> list[str]:
    lines = unified_diff(
        as_yaml(before).splitlines(), as_yaml(after).splitlines(), lineterm="", n=2
    )
    return [" …" if line.startswith("@@") else line for line in list(lines)[3:]]


def _short(raw: dict[str, Any]) -> dict[str, Any]:
    kept = parse_block(raw).model_dump(exclude_defaults=True).keys() | {"block_type"}
    short = {"label": raw["label"]} | {name: value for name, value in raw.items() if name in kept}
    if "loop_blocks" in short:
        short["loop_blocks"] = [_short(each) for each in short["loop_blocks"]]
    return short


def _places(blocks: list[dict[str, Any]]) -> Iterator[tuple[list[dict[str, Any]], int]]:
    for index, block in enumerate(blocks):
        yield blocks, index
        inner = block.get("loop_blocks")
        yield from _places(
            []
            if not isinstance(inner, list) or not all(isinstance(b, dict) for b in inner)
            else inner
        )


def _find(blocks: list[dict[str, Any]], label: object) -> tuple[list[dict[str, Any]], int]:
    for body, index in _places(blocks):
        if body[index].get("label") == label:
            return body, index
    raise FaultyReplyError(f"there is no block {label}")


def _put(blocks: list[dict[str, Any]], given: dict[str, Any]) -> None:
    after = given.pop("after", None)
    if any(body[index].get("label") == given.get("label") for body, index in _places(blocks)):
        body, index = _find(blocks, given["label"])
        is_same_type = given.get("block_type") in (None, body[index].get("block_type"))
        given = body[index] = body[index] | given if is_same_type else given
        if after is None:
            return
        del body[index]
    if after:
        body, index = _find(blocks, after)
        body.insert(index + 1, given)
    else:
        blocks.insert(len(blocks) if after is None else 0, given)
