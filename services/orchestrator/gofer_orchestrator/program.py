"""An agent's blocks, parsed and linked."""

from dataclasses import dataclass

from gofer_common.contracts.agent import AgentDefinition
from gofer_orchestrator.blocks.base import Block
from gofer_orchestrator.blocks.loop import parse_block
from gofer_orchestrator.definitions.graph import link


@dataclass(frozen=True)
class Placed:
    block: Block
    loops: tuple[str, ...]  # the labels of the loops around it, outermost first
    next: str | None
    order: int  # a block that can run after another has a higher one


class Program:
    def __init__(self, definition: AgentDefinition) -> None:
        self.blocks: dict[str, Placed] = {}
        self.entries: dict[str | None, str | None] = {}  # each loop's first block, and the agent's
        self.finally_label = definition.finally_block_label
        self._version = definition.version
        self._place([parse_block(raw) for raw in definition.blocks], ())

    def _place(self, blocks: list[Block], loops: tuple[str, ...]) -> None:
        last = None if loops else self.finally_label
        graph = link(blocks, self._version, last)
        self.entries[loops[-1] if loops else None] = graph.first
        by_label = {block.label: block for block in blocks}
        for label in graph.order:
            block = by_label[label]
            self.blocks[label] = Placed(block, loops, graph.next[label], len(self.blocks))
            if block.children:
                self._place(block.children, (*loops, label))
