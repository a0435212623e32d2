"""Going on from a failure: what was finished is kept, and what committed is never done again."""

from collections.abc import Sequence
from typing import TypeVar

from sqlmodel import col
from sqlmodel.ext.asyncio.session import AsyncSession

from gofer_common.db import owned
from gofer_common.downloads import downloads_of
from gofer_common.ids import new_id
from gofer_common.tables import Artifact, BlockRun, JournalEntry, Run, now
from gofer_orchestrator import outputs
from gofer_orchestrator.journal import entry_id, outcome_of
from gofer_orchestrator.program import Program

RowT = TypeVar("RowT", BlockRun, JournalEntry, Artifact)
Place = tuple[str, tuple[int, ...]]  # a block's label, and the iteration of each loop around it


async def reopen(session: AsyncSession, run: Run, program: Program) -> None:
    """For another attempt at the same run."""
    rows, entries = await _history(session, run.org_id, run.id)
    _sort_out(rows, entries, program)
    redone = {row.id for row in rows if row.superseded}
    redone |= {entry.id for entry in entries if entry.block_run_id in redone}
    for file in await session.exec(downloads_of(run.org_id, run.id)):
        if file.action_id in redone:  # or its name would go on meaning the stale file
            await session.delete(file)


async def carry_over(session: AsyncSession, run: Run, program: Program) -> None:
    """For a new run that goes on from `run.rerun_of`, because a person asked for it."""
    assert run.rerun_of
    old_rows, old_entries = await _history(session, run.org_id, run.rerun_of)
    rows = {old.id: _copy(old, new_id("wrb"), run) for old in old_rows}
    entries = []
    for old in old_entries:
        if row := rows.get(old.block_run_id):
            entry = _copy(old, entry_id(row.id, old.position), run)
            entry.block_run_id = row.id
            # The site refused it, and a person asks for it again.
            entry.committed &= row.status == "completed" or not outcome_of(old).rejected
            entries.append(entry)
    _sort_out(list(rows.values()), entries, program, finally_again=True)
    carried = {row.id: row for row in rows.values() if not row.superseded}
    session.add_all(carried.values())
    await session.flush()
    session.add_all(entry for entry in entries if entry.block_run_id in carried)
    makers = dict(rows)
    makers |= {old.id: rows[old.block_run_id] for old in old_entries if old.block_run_id in rows}
    for file in await session.exec(downloads_of(run.org_id, run.rerun_of)):
        maker = makers.get(file.action_id or "")
        if not (maker and maker.superseded):
            copy = _copy(file, new_id("a"), run)
            copy.action_id = maker.id if maker else None
            session.add(copy)


def _copy(row: RowT, row_id: str, run: Run) -> RowT:
    return row.model_validate(row.model_dump() | {"id": row_id, "run_id": run.id})


async def _history(
    session: AsyncSession, org_id: str, run_id: str
) -> tuple[Sequence[BlockRun], Sequence[JournalEntry]]:
    rows = await session.exec(outputs.rows(org_id, run_id).order_by(col(BlockRun.created_at)))
    entries = await session.exec(owned(JournalEntry, org_id).where(JournalEntry.run_id == run_id))
    return rows.all(), entries.all()


def _sort_out(
    rows: Sequence[BlockRun],
    entries: Sequence[JournalEntry],
    program: Program,
    finally_again: bool = False,
) -> None:
    """Mark each row as kept, as to be resumed with its journal, or as to be done afresh."""
    sent = {e.block_run_id for e in entries if e.committed or e.state in ("started", "unknown")}
    failed = [row for row in rows if row.status != "completed"]
    # A failure that the agent shrugs off is no place to go on from, unless it is the only one.
    failed = [row for row in failed if not _is_shrugged_off(row, program)] or failed
    failed_ids = {row.id for row in failed}
    aftermath = _Aftermath(failed, program)
    around_sent = {loop for row in rows if row.id in sent for loop in _lineage(row, program)[:-1]}
    for row in rows:
        lineage = _lineage(row, program)
        follows = aftermath.includes(lineage)
        if finally_again and lineage[0][0] == program.finally_label:
            row.superseded = True
        elif program.blocks[row.label].block.children:
            if follows and lineage[-1] not in around_sent:
                row.superseded = True
            elif follows or lineage[-1] in aftermath.places:
                # It keeps its items, so that each index means what it meant.
                _resume(row)
            else:
                row.kept = True
        elif row.id in failed_ids and row.id in sent:
            _resume(row)
            row.created_at = now()
        elif (row.id in failed_ids or follows) and row.id not in sent:
            row.superseded = True
        else:
            row.kept = True


def _resume(row: BlockRun) -> None:
    row.status, row.result, row.output, row.checkpoint, row.kept = (
        "running",
        None,
        None,
        None,
        False,
    )


def _is_shrugged_off(row: BlockRun, program: Program) -> bool:
    block = program.blocks[row.label].block
    tolerated = block.continue_on_failure and not (row.result or {"stops": "run"}).get("stops")
    return tolerated and not row.path and not block.children


def _lineage(row: BlockRun, program: Program) -> list[Place]:
    """The loops around the row, outermost first, and then the row itself."""
    indexes = tuple(outputs.indexes_of(row.path))
    labels = (*program.blocks[row.label].loops, row.label)
    return [(label, indexes[:depth]) for depth, label in enumerate(labels)]


class _Aftermath:
    """What ran after a failure, and may have depended on it. A list's other items did not."""

    def __init__(self, failed: list[BlockRun], program: Program) -> None:
        self.places: set[Place] = set()
        self._program = program
        self._first_order: dict[tuple[str, tuple[int, ...]], int] = {}  # by body and iteration
        self._first_pass: dict[Place, int] = {}  # by while loop
        for row in failed:
            lineage = _lineage(row, program)
            self.places.update(lineage)
            for around, (label, indexes) in zip([("", ()), *lineage], lineage, strict=False):
                order, body = program.blocks[label].order, (around[0], indexes)
                self._first_order[body] = min(order, self._first_order.get(body, order))
                if indexes and program.blocks[around[0]].block.block_type == "while_loop":
                    index = indexes[-1]
                    self._first_pass[around] = min(index, self._first_pass.get(around, index))

    def includes(self, lineage: list[Place]) -> bool:
        for around, (label, indexes) in zip([("", ()), *lineage], lineage, strict=False):
            order = self._program.blocks[label].order
            if order > self._first_order.get((around[0], indexes), order):
                return True
            if indexes and indexes[-1] > self._first_pass.get(around, indexes[-1]):
                return True
        return False
