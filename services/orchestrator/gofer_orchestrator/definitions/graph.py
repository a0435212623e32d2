"""The order in which the blocks of one body run: the agent's own, or those of one loop."""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Protocol

from gofer_common.errors import InvalidError
from gofer_orchestrator.spelling import listing

Edges = Mapping[str, Sequence[str]]


class Linked(Protocol):
    @property
    def label(self) -> str: ...
    @property
    def next_block_label(self) -> str | None: ...
    @property
    def branches(self) -> list[str | None]: ...


class LinkError(InvalidError):
    category = "invalid_link"

    def __init__(self, message: str, label: str = "", suggestion: str | None = None) -> None:
        super().__init__(message)
        self.label = label
        self.suggestion = suggestion


@dataclass(frozen=True)
class Graph:
    first: str | None
    next: dict[str, str | None]  # of a conditional: where its branches rejoin
    order: list[str]  # a block that can run after another comes later
    edges: Edges  # the blocks that can directly follow each; the finally block has no entry


def link(blocks: Sequence[Linked], version: int, finally_label: str | None) -> Graph:
    """The labels must be unique, and each link must name one of them."""
    last = [block.label for block in blocks if block.label == finally_label]
    walked = {block.label: block for block in blocks if block.label != finally_label}
    following = dict.fromkeys([*walked, *last], None) | _following(walked, version)
    edges = _edges(walked, following)
    order = _ordered(edges)
    return Graph(
        order[0] if order else None,
        {label: target if target in walked else None for label, target in following.items()},
        order + last,
        edges,
    )


def _following(walked: Mapping[str, Linked], version: int) -> dict[str, str | None]:
    following = {label: block.next_block_label for label, block in walked.items()}
    has_branches = any(block.branches for block in walked.values())
    if version == 1 and not (has_branches or any(following.values())):
        return dict(pairwise(walked))
    edges = _edges(walked, following)
    order = _ordered(edges)
    if not has_branches:
        _fall_through(following, edges)
        edges = _edges(walked, following)
    roots = _roots(edges)
    if len(roots) > 1:
        raise LinkError(
            f"Nothing leads to more than one block, so it is unclear which is first: "
            f"{listing(roots)}.",
            roots[1],
            f"Set next_block_label: {roots[1]} on the block that comes before it."
            + (" Beside a conditional, the listed order doesn't count." if has_branches else ""),
        )
    # A block that only a conditional's branches lead to ends at the innermost such one's rejoin.
    for label in reversed(order):
        if walked[label].branches and (rejoin := walked[label].next_block_label):
            outside = reachable({**edges, label: [rejoin]}, roots)
            for inside in walked.keys() - outside:
                following[inside] = following[inside] or rejoin
    return following


def _fall_through(following: dict[str, str | None], edges: dict[str, list[str]]) -> None:
    """An unset link goes to the next listed block, unless the links have put that elsewhere."""
    roots = set(_roots(edges))
    for label, listed_next in pairwise(list(following)):
        is_free = following[label] is None and listed_next in roots
        if is_free and label not in reachable(edges, [listed_next]):
            following[label], edges[label] = listed_next, [listed_next]


def _edges(
    walked: Mapping[str, Linked], following: Mapping[str, str | None]
) -> dict[str, list[str]]:
    return {
        label: [each for each in (*block.branches, following[label]) if each and each in walked]
        for label, block in walked.items()
    }


def _roots(edges: Edges) -> list[str]:
    targets = {target for each in edges.values() for target in each}
    return [label for label in edges if label not in targets]


def reachable(edges: Edges, starts: Iterable[str]) -> set[str]:
    found = set(starts)
    pending = list(found)
    while pending:
        fresh = set(edges.get(pending.pop(), ())) - found
        found |= fresh
        pending += fresh
    return found


def _ordered(edges: Edges) -> list[str]:
    """As listed, as far as the links allow."""
    sorter: TopologicalSorter[str] = TopologicalSorter(dict.fromkeys(edges, ()))
    for label, targets in edges.items():
        for target in targets:
            sorter.add(target, label)
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = error.args[1]
        raise LinkError(
            f"The links form a cycle: {' -> '.join(cycle)}.",
            cycle[-2],
            "To repeat blocks, put them in a while_loop.",
        ) from None
    position = {label: index for index, label in enumerate(edges)}
    ready: list[tuple[int, str]] = []
    order = []
    while sorter.is_active():
        for label in sorter.get_ready():
            heapq.heappush(ready, (position[label], label))
        order.append(heapq.heappop(ready)[1])
        sorter.done(order[-1])
    return order
