"""An agent's blocks, each checked by itself. One with a fault still has a label and links."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from gofer_orchestrator.blocks import BLOCKS
from gofer_orchestrator.blocks.base import Block
from gofer_orchestrator.definitions.fields import Fitter, Use, choose
from gofer_orchestrator.definitions.report import Path, Report

MAX_BLOCKS = 500
MAX_LOOP_DEPTH = 10

_CHILDREN = "loop_blocks"


@dataclass(eq=False)
class Node:
    path: Path
    fields: dict[str, Any]  # as given, without the unset and the unknown
    block: Block | None = None  # None if it has a fault
    uses: list[Use] = field(default_factory=list)
    children: list["Node"] = field(default_factory=list)

    @property
    def label(self) -> str:
        return _text(self.fields.get("label")) or ""

    @property
    def block_type(self) -> str:
        return _text(self.fields.get("block_type")) or ""

    @property
    def next_block_label(self) -> str | None:
        return _text(self.fields.get("next_block_label"))

    @property
    def branches(self) -> list[str | None]:
        listed = self.fields.get("branch_conditions")
        return [
            _text(each.get("next_block_label")) if isinstance(each, dict) else None
            for each in (listed if isinstance(listed, list) else [])
        ]

    def stored(self) -> dict[str, Any]:
        """Only the fields that were given."""
        assert self.block
        children = {_CHILDREN: [each.stored() for each in self.children]} if self.children else {}
        return self.block.model_dump(mode="json", exclude_unset=True) | children


def _text(value: Any) -> str | None:
    return value if isinstance(value, str) and value else None


def walk(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from walk(node.children)


def read_blocks(listed: Any, path: Path, report: Report, depth: int = 0) -> list[Node]:
    if not isinstance(listed, list):
        return []  # its owner's model says so
    if depth > MAX_LOOP_DEPTH:
        message = f"Loops are nested more than {MAX_LOOP_DEPTH} deep."
        report.fault(path, message, "Move the inner ones to an agent that a block triggers.")
        return []
    nodes = []
    for index, raw in enumerate(listed):
        if isinstance(raw, dict):
            nodes.append(_read_block(raw, (*path, index), report, depth))
        else:
            report.fault((*path, index), "A block is an object, with a block_type and a label.")
    return nodes


def _read_block(raw: dict[str, Any], path: Path, report: Report, depth: int) -> Node:
    kind = BLOCKS.get(_text(raw.get("block_type")) or "")
    if kind is None:
        fault = choose(raw.get("block_type"), BLOCKS, (), "block")
        report.fault((*path, "block_type"), *fault)
        node = Node(path, raw)
    else:
        fitter = Fitter(report)
        node = Node(path, fitter.tidy(kind, raw, path), uses=fitter.uses)
        own = dict(node.fields)
        if isinstance(own.get(_CHILDREN), list):
            own[_CHILDREN] = [Block(block_type="", label="")] * len(own[_CHILDREN])
        node.block = fitter.validate(kind, own, path)
    node.children = read_blocks(node.fields.get(_CHILDREN), (*path, _CHILDREN), report, depth + 1)
    return node
