"""Checks how blocks follow each other, and works out what each of them can see."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from gofer_orchestrator.definitions.graph import LinkError, link, reachable
from gofer_orchestrator.definitions.report import Path, Report
from gofer_orchestrator.definitions.tree import Node, walk
from gofer_orchestrator.spelling import listing, nearest

FINALLY: Path = ("workflow_definition", "finally_block_label")


@dataclass(frozen=True)
class Scope:
    earlier: frozenset[Node] = frozenset()  # blocks that can have run before
    last_pass: frozenset[Node] = frozenset()  # and those of an earlier pass of a loop around it
    loops: tuple[Node, ...] = ()

    def inside(self, loop: Node) -> "Scope":
        return replace(self, loops=(*self.loops, loop))


class Flow:
    def __init__(self, top: list[Node], finally_label: str | None, report: Report) -> None:
        self.scopes: dict[Node, Scope] = {}
        self._report = report
        self._labels = {node.label for node in walk(top)}
        self._body(top, Scope(), self._finally(top, finally_label))

    def _finally(self, top: list[Node], label: str | None) -> str | None:
        node = next((each for each in top if each.label == label), None)
        if label and node is None:
            self._no_such(FINALLY, label, top, "The finally block can't be inside a loop.")
        elif node and (node.next_block_label or node.branches):
            self._report.fault(
                (*node.path, "next_block_label"),
                "The finally block runs last, so it can lead to no other.",
                "Remove its links.",
            )
        return node.label if node else None

    def _body(self, nodes: list[Node], scope: Scope, finally_label: str | None = None) -> None:
        order, before = self._linked(nodes, finally_label)
        # The items of a parallel loop have no order, and so no earlier pass.
        repeats = scope.loops and scope.loops[-1].fields.get("max_parallel", 1) in (1, "1")
        for index, node in enumerate(order):
            later = set(walk(order[index:])) if repeats else set()
            own = Scope(scope.earlier | set(walk(before[node])), scope.last_pass, scope.loops)
            self.scopes[node] = replace(own, last_pass=own.last_pass | later)
            if node.children:
                # Seen from inside a loop, its own blocks are those of its present run.
                outer = later - set(walk([node]))
                self._body(
                    node.children, replace(own, last_pass=own.last_pass | outer).inside(node)
                )

    def _linked(
        self, nodes: list[Node], finally_label: str | None
    ) -> tuple[list[Node], dict[Node, list[Node]]]:
        """The blocks in order, and for each those that can come before it."""
        by_label = {node.label: node for node in nodes}
        bad_links = [fault for node in nodes for fault in self._links(node, nodes, finally_label)]
        # With no order, no use of an output is blamed.
        unordered = nodes, {node: [each for each in nodes if each is not node] for node in nodes}
        if bad_links or len(by_label) < len(nodes) or "" in by_label:
            return unordered
        try:
            graph = link(nodes, 2, finally_label)
        except LinkError as error:
            self._report.fault(by_label[error.label].path, str(error), error.suggestion)
            return unordered
        before: dict[Node, list[Node]] = {node: [] for node in nodes}
        for label, targets in graph.edges.items():
            for follower in reachable(graph.edges, [*targets, *filter(None, [finally_label])]):
                before[by_label[follower]].append(by_label[label])
        return [by_label[label] for label in graph.order], before

    def _links(self, node: Node, nodes: list[Node], finally_label: str | None) -> Iterator[Path]:
        """Reports the links that lead nowhere, and yields their places."""
        links = {(*node.path, "next_block_label"): node.next_block_label}
        for index, target in enumerate(node.branches):
            links[path := (*node.path, "branch_conditions", index, "next_block_label")] = target
            if target and target == finally_label:
                message = "A branch can't lead to the finally block, which runs last by itself."
                self._report.fault(path, message, "Remove the branch's next_block_label.")
        for path, target in links.items():
            if target and not any(each.label == target for each in nodes):
                self._no_such(path, target, nodes, "A link can't lead into or out of a loop.")
                yield path

    def _no_such(self, path: Path, label: str, nodes: list[Node], elsewhere: str) -> None:
        labels = [node.label for node in nodes]
        meant = label not in self._labels and nearest(label, labels)
        self._report.fault(
            path,
            elsewhere if label in self._labels else f"There is no block {label}.",
            f"Did you mean {meant}?" if meant else f"The blocks here are {listing(labels)}.",
        )
