"""Ending a run or an attempt: only after its pictures, files and output can be read."""

from typing import Any

from sqlalchemy import case, func
from sqlmodel import col, select, update
from temporalio.client import Client

from gofer_common import budgets, packing, queueing, temporal
from gofer_common.contracts.agent import BlockResult, MappedError, RunSpec
from gofer_common.db import Database
from gofer_common.errors import InvalidError
from gofer_common.events import Event
from gofer_common.platform import Platform
from gofer_common.tables import BlockRun, JournalEntry, Pause, Run, now
from gofer_common.temporal import RunRef
from gofer_orchestrator import (
    agent_profiles,
    deliveries,
    kept_sessions,
    measuring,
    outputs,
    sessions,
)
from gofer_orchestrator.program import Program
from gofer_orchestrator.walk import Failure, Retry

_VERDICT = {"status", "failure_reason", "failure_category", "errors"}


async def finish(platform: Platform, client: Client, ref: RunRef, failure: Failure | None) -> Run:
    """Finishing twice changes nothing."""
    db = platform.db
    await sessions.close_run(platform, ref.org_id, ref.run_id)
    run = await db.get(Run, ref.org_id, ref.run_id, "run")
    spec = RunSpec.model_validate(run.spec)
    if not run.finished_at:
        result = await _verdict(platform, run, spec, failure)
        if failure:
            await _close_loose_ends(platform, run, result.status)
            await _cancel_children(platform, client, run, all_of_them=result.status == "canceled")
        try:
            output = await _output(platform, run, spec, result)
        except InvalidError as error:
            output, result.failure_reason = None, result.failure_reason or str(error)
            result.failure_category = result.failure_category or error.category
            result.status = "failed" if result.status == "completed" else result.status
        await _record_deliveries(platform, run, spec, result.status == "completed")
        if result.status == "completed":
            await agent_profiles.save(platform, run, spec)
        final = result.model_dump(include=_VERDICT)
        is_news = await _record_end(db, run, **final, output=output)
        event = Event(type="status", run_id=run.id, status=result.status)
        await platform.announce(run.org_id, event)
        if is_news:
            await measuring.run_ended(platform, run, result.status)
    if run.parent_workflow_id:
        await temporal.wake(client, run.parent_workflow_id)
    if spec.agent.run_sequentially:
        await _wake_next(platform, client, run)
    if next_id := await kept_sessions.next_in_turn(db, run):
        await _give_turn(db, client, run.org_id, next_id)
    await queueing.advance(db, client, run.org_id)
    return run


async def plan_retry(platform: Platform, ref: RunRef, failure: Failure) -> Retry | None:
    """If the agent's policy asks for another attempt, record this one as over."""
    run = await platform.db.get(Run, ref.org_id, ref.run_id, "run")
    spec = RunSpec.model_validate(run.spec)
    policy = spec.agent.workflow_definition.retry_policy
    assert policy
    if not run.retry_pending:
        result = await _verdict(platform, run, spec, failure)
        codes = {error.error_code for error in result.errors}
        wanted = any(
            rule.status == result.status and (not rule.error_codes or codes & {*rule.error_codes})
            for rule in policy.retry_on
        )
        if not wanted or run.attempt > policy.max_retries or result.failure_category == "budget":
            return None
        await sessions.close_run(platform, run.org_id, run.id)
        await _close_loose_ends(platform, run, result.status)
        ended = result.model_dump(include={"status", "failure_reason"})
        attempt = {"attempt": run.attempt, **ended, "finished_at": now().isoformat()}
        await platform.db.execute(
            update(Run)
            .where(col(Run.id) == run.id)
            .values(
                **result.model_dump(include=_VERDICT),
                retry_pending=True,
                attempts=[*run.attempts, attempt],
                modified_at=now(),
            )
        )
        text = f"Attempt {run.attempt} {result.status}: {result.failure_reason} It will be retried."
        await platform.announce(run.org_id, Event(type="notice", run_id=run.id, text=text))
    return Retry(
        policy.delay_seconds, bool(run.webhook_url) and policy.webhook_on_retry != "final_only"
    )


async def _record_end(db: Database, run: Run, **final: Any) -> bool:
    """False if another activity has ended it meanwhile."""
    seconds = (now() - (run.started_at or now())).total_seconds()
    async with db.transaction() as session:
        ended = await session.exec(
            update(Run)
            .where(col(Run.id) == run.id, col(Run.finished_at).is_(None))
            .values(**final, retry_pending=False, finished_at=now(), modified_at=now())
            .values(webhook_due_at=now() if run.webhook_url else None)
        )
        if ended.rowcount:
            await session.exec(budgets.add_to_today(run.org_id, runs=1, run_seconds=seconds))
    return bool(ended.rowcount)


async def _verdict(
    platform: Platform, run: Run, spec: RunSpec, failure: Failure | None
) -> BlockResult:
    if failure is None:
        result = BlockResult(status="completed")
    elif failure.status == "canceled" or (run.cancel_requested_at and not failure.block_run_id):
        result = BlockResult(status="canceled", failure_reason="The run was canceled.")
    elif failure.block_run_id:
        result = await outputs.failure_of(platform, run.org_id, failure.block_run_id, spec.is_task)
    else:
        result = BlockResult(
            status="failed", failure_reason=failure.reason, failure_category="internal"
        )
    errors: Any = col(BlockRun.result)["errors"]
    mapped = select(errors).where(
        BlockRun.run_id == run.id, ~col(BlockRun.superseded), errors.is_not(None)
    )
    found = await platform.db.all(mapped.order_by(col(BlockRun.created_at)))
    distinct = {(e["error_code"], e["reasoning"]): e for each in found for e in each}
    result.errors = [MappedError.model_validate(error) for error in distinct.values()]
    return result


async def _output(
    platform: Platform, run: Run, spec: RunSpec, result: BlockResult
) -> packing.Packed:
    output: Any = await outputs.of_run(platform, run.org_id, run.id, to_pack=not spec.is_task)
    if spec.is_task:
        output = (next(iter(output.values())) or {}).get("extracted_information")
    return await packing.pack(platform.store, run.org_id, run.id, output)


async def _record_deliveries(platform: Platform, run: Run, spec: RunSpec, ok: bool) -> None:
    blocks = {} if run.agent_id is None else Program(spec.agent.workflow_definition).blocks
    if any(getattr(placed.block, "only_new", False) for placed in blocks.values()):
        successors = {label: placed.next for label, placed in blocks.items()}
        await deliveries.record(platform, run, successors, ok)


async def _close_loose_ends(platform: Platform, run: Run, status: str) -> None:
    """Blocks, actions and questions that were under way when the run was cut short."""
    db = platform.db
    await db.execute(
        update(BlockRun)
        .where(col(BlockRun.run_id) == run.id, col(BlockRun.status) == "running")
        .values(status=status, epoch=func.txid_current(), modified_at=now())
    )
    state = col(JournalEntry.state)
    await db.execute(
        update(JournalEntry)
        .where(col(JournalEntry.run_id) == run.id, state.in_(("intended", "started")))
        .values(state=case((state == "started", "unknown"), else_="failed"))
    )
    await db.execute(
        update(Pause)
        .where(col(Pause.run_id) == run.id, col(Pause.answer).is_(None))
        .values(answer="canceled", answered_at=now())
    )


async def _cancel_children(platform: Platform, client: Client, run: Run, all_of_them: bool) -> None:
    """A child that isn't waited for outlives its parent, unless the parent is canceled."""
    children = col(Run.parent_run_id) == run.id
    if not all_of_them:
        children &= col(Run.parent_workflow_id).is_not(None)
    await queueing.cancel(platform.db, client, run.org_id, children)


async def _wake_next(platform: Platform, client: Client, run: Run) -> None:
    waiting = select(Run.id).where(
        Run.org_id == run.org_id,
        Run.agent_id == run.agent_id,
        Run.sequential_key == (run.sequential_key or ""),
        col(Run.started_at).is_(None),
        col(Run.finished_at).is_(None),
    )
    if next_id := await platform.db.first(waiting.order_by(col(Run.id))):
        await _give_turn(platform.db, client, run.org_id, next_id)


async def _give_turn(db: Database, client: Client, org_id: str, run_id: str) -> None:
    """It takes the place that has just become free, before a queued run can."""
    await db.execute(update(Run).where(col(Run.id) == run_id).values(awaits_turn=False))
    await temporal.wake(client, temporal.workflow_id(org_id, run_id))
