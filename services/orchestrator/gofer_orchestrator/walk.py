"""What the workflow holds: the graph's links, and a cursor on them. No block's data is here."""

from dataclasses import dataclass, field

from gofer_common.temporal import RunRef


@dataclass(frozen=True)
class Node:
    next: str | None
    body: str | None  # of a loop: its first block
    quick: bool
    continue_on_failure: bool
    next_loop_on_failure: bool


@dataclass(frozen=True)
class Plan:
    nodes: dict[str, Node]
    first: str | None
    last: str | None  # the finally block
    retries: bool


@dataclass(frozen=True)
class Failure:
    status: str
    block_run_id: str | None = None
    reason: str | None = None  # when it was no block's own
    stops: str | None = None  # see BlockResult


@dataclass
class Frame:
    loop: str
    index: int
    until: int


@dataclass
class Cursor:
    label: str | None  # None: at the end of a loop's body, or of the agent
    frames: list[Frame] = field(default_factory=list)
    inherited: int = 0  # of a parallel item: the frames that its parent walks
    checkpoint: str | None = None
    passes: int = 0  # on a loop: the iterations that are over
    broken: str | None = None  # on a loop: the block run that ended it
    in_finally: bool = False
    failure: Failure | None = None  # in the finally block: how the blocks before it ended


@dataclass(frozen=True)
class Walk:
    plan: Plan
    cursor: Cursor


@dataclass(frozen=True)
class BlockCall:
    ref: RunRef
    label: str
    indexes: list[int]
    checkpoint: str | None
    passes: int
    broken: str | None
    in_finally: bool
    in_item: bool  # inside a parallel loop's item, which has a browser of its own


@dataclass(frozen=True)
class BlockAnswer:
    """The block has ended, unless it asks to wait or to iterate."""

    failure: Failure | None = None
    branch: str | None = None
    checkpoint: str | None = None
    wait_s: float | None = None
    until: int | None = None
    parallel: int = 1


@dataclass(frozen=True)
class Retry:
    delay_s: int
    webhook: bool
