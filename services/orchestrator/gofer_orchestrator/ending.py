"""Making a run final: only after its pictures and files can be read."""

from sqlmodel import col, update

from gofer_common.contracts.agent import BlockResult
from gofer_common.db import owned
from gofer_common.events import Event
from gofer_common.platform import Platform
from gofer_common.tables import BlockRun, JournalEntry, Run, now
from gofer_common.temporal import RunRef
from gofer_orchestrator.browser import sessions_of


async def finish(platform: Platform, ref: RunRef, failure: str | None) -> Run:
    """`failure` is why the run broke off, if it did. Finishing twice changes nothing."""
    db = platform.db
    for session in await sessions_of(platform, ref.org_id, ref.run_id):
        await session.close()
    run = await db.get(Run, ref.org_id, ref.run_id, "run")
    if run.finished_at:
        return run
    last = await db.first(
        owned(BlockRun, ref.org_id)
        .where(BlockRun.run_id == run.id)
        .order_by(col(BlockRun.created_at).desc())
    )
    if last and last.result:
        result = BlockResult.model_validate(last.result)
    else:
        result = await _break_off(platform, run, failure)
    final = result.model_dump(
        include={"status", "output", "failure_reason", "failure_category", "errors"}
    )
    await db.execute(
        update(Run)
        .where(col(Run.id) == run.id, col(Run.finished_at).is_(None))
        .values(**final, finished_at=now(), modified_at=now())
    )
    event = Event(type="status", run_id=run.id, status=result.status)
    await platform.announce(run.org_id, event)
    return run


async def _break_off(platform: Platform, run: Run, failure: str | None) -> BlockResult:
    if run.cancel_requested_at or failure is None:
        result = BlockResult(status="canceled", failure_reason="The run was canceled.")
    else:
        result = BlockResult(status="failed", failure_reason=failure, failure_category="internal")
    await platform.db.execute(
        update(BlockRun)
        .where(col(BlockRun.run_id) == run.id, col(BlockRun.status) == "running")
        .values(status=result.status, epoch=col(BlockRun.epoch) + 1, modified_at=now())
    )
    await platform.db.execute(
        update(JournalEntry)
        .where(col(JournalEntry.run_id) == run.id, col(JournalEntry.state) == "intended")
        .values(state="unknown")
    )
    return result
