"""Runs one block: claims it, settles what an earlier try left open, and records its result."""

import asyncio
from contextlib import suppress
from datetime import datetime, timedelta

from sqlalchemy import func, select, text
from sqlalchemy.dialects.postgresql import insert
from sqlmodel import col, update
from temporalio.client import Client

from gofer_common import budgets, outages
from gofer_common.contracts import browser
from gofer_common.contracts.agent import BlockResult, RunSpec
from gofer_common.errors import GoferError, SessionLostError, SupersededError, UnavailableError
from gofer_common.events import Event
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.tables import BlockRun, Run, now
from gofer_common.temporal import RunRef
from gofer_orchestrator import commits, outputs, questions, sessions
from gofer_orchestrator.blocks.base import Iterate
from gofer_orchestrator.context import Context
from gofer_orchestrator.journal import Journal
from gofer_orchestrator.program import Placed, Program
from gofer_orchestrator.recent import Recent
from gofer_orchestrator.sandbox.jail import Jails
from gofer_orchestrator.waiting import WaitingError, own_workflow_id
from gofer_orchestrator.walk import BlockAnswer, BlockCall, Failure

CANCELED = BlockAnswer(Failure("canceled", stops="run"))
_FINALLY_TIME = timedelta(minutes=10)  # even when the run's own time is up
_OUTAGE_S = 600  # a finished block waits so long for its checkpoint, and is then tried again
_PASSING = (UnavailableError, SessionLostError, SupersededError)
_UNCLASSIFIED = ("budget", "model", "model_reply", "agent_stopped", "terminate_block", "time_limit")


class Runner:
    def __init__(self, platform: Platform, client: Client, jails: Jails) -> None:
        self._platform = platform
        self._client = client
        self._recent = Recent()
        self._jails = jails
        self._closing: set[asyncio.Task[None]] = set()

    async def pinned(self, ref: RunRef, attempt: int) -> tuple[Run, RunSpec, Program]:
        async def load() -> tuple[Run, RunSpec, Program]:
            run = await self._platform.db.get(Run, ref.org_id, ref.run_id, "run")
            spec = RunSpec.model_validate(run.spec)
            return run, spec, Program(spec.agent.workflow_definition)

        return await self._recent.get(("run", ref.org_id, ref.run_id, attempt), load)

    async def run(self, call: BlockCall) -> BlockAnswer:
        """Raises only what another try may cure."""
        standing = await self._standing(call)
        if standing is None:
            return CANCELED
        attempt, deadline = standing
        run, spec, program = await self.pinned(call.ref, attempt)
        row = await self._claim(call, program.blocks[call.label])
        lane = own_workflow_id() if call.in_item else run.borrowed_lane or own_workflow_id()
        if row.status != "running":
            if row.kept and row.checkpoint:  # the next block goes on from this one's page
                await sessions.close_lane(self._platform, run.org_id, lane)
            return _answer(row)
        ctx = Context(
            *(self._platform, self._client, self._recent, self._jails, run, spec, program, row),
            journal=Journal(self._platform, row),
            lane=lane,
            checkpoint=call.checkpoint,
            passes=call.passes,
            broken=call.broken,
        )
        if row.tries == 1:
            await self._announce(ctx)
        try:
            result = await _perform(ctx, deadline)
        except WaitingError as waiting:
            return BlockAnswer(wait_s=min(waiting.seconds, (deadline - now()).total_seconds()))
        if isinstance(result, Iterate):
            checkpoint = await _checkpoint(ctx)
            return BlockAnswer(until=result.until, parallel=result.parallel, checkpoint=checkpoint)
        if spec.trial and ctx.session:
            result.page = (await ctx.session.call(browser.OBSERVE)).text
        if spec.trial and spec.trial.last == row.label:
            result.branch = None
        await _record(ctx, result)
        if ctx.session and _ends_run(ctx, result):
            # Its pictures are stored while the workflow goes on to the end, which waits for that.
            self._closing.add(closing := asyncio.create_task(ctx.session.close()))
            closing.add_done_callback(self._closing.discard)
        await self._announce(ctx, result.failure_reason)
        return _answer(row)

    async def _standing(self, call: BlockCall) -> tuple[int, datetime] | None:
        """The run's attempt and deadline, or None if nothing more may be done for it."""
        names = (
            "attempt",
            "deadline",
            "status",
            "modified_at",
            "cancel_requested_at",
            "finished_at",
        )
        query = select(*(getattr(Run, name) for name in names))
        mine = query.where(col(Run.id) == call.ref.run_id, col(Run.org_id) == call.ref.org_id)
        run = (await self._platform.db.execute(mine)).one()
        if run.cancel_requested_at or run.finished_at:
            return None
        deadline = run.deadline + (now() - run.modified_at) * (run.status == "paused")
        return run.attempt, max(deadline, now() + _FINALLY_TIME) if call.in_finally else deadline

    async def _claim(self, call: BlockCall, placed: Placed) -> BlockRun:
        first = BlockRun(
            id=new_id("wrb"),
            org_id=call.ref.org_id,
            run_id=call.ref.run_id,
            label=call.label,
            block_type=placed.block.block_type,
            loop_label=placed.loops[-1] if placed.loops else None,
            path=outputs.path_of(call.indexes),
        )
        claimed = await self._platform.db.execute(_CLAIM, first.model_dump(exclude={"epoch"}))
        return BlockRun(**claimed.mappings().one())

    async def _announce(self, ctx: Context, error: str | None = None) -> None:
        if not ctx.spec.is_task:
            row = ctx.row
            event = Event(
                type="block",
                run_id=row.run_id,
                text=row.block_type,
                label=row.label,
                iteration=outputs.indexes_of(row.path),
                status=row.status,
                error=error,
            )
            await self._platform.announce(row.org_id, event)


# A transaction's id is an epoch that rises across blocks too, as a shared session needs.
_CLAIM = (
    insert(BlockRun)
    .values(epoch=func.txid_current())
    .on_conflict_do_update(
        index_elements=["run_id", "label", "path"],
        index_where=text("NOT superseded"),
        set_={"epoch": func.txid_current(), "tries": col(BlockRun.tries) + 1},
    )
    .returning(BlockRun)
)


async def _perform(ctx: Context, deadline: datetime) -> BlockResult | Iterate:
    limit = asyncio.timeout((deadline - now()).total_seconds())
    try:
        async with limit:
            if now() >= deadline and ctx.broken is None:
                raise TimeoutError
            if ctx.row.tries > 1:
                await ctx.journal.load()
                await commits.resolve(ctx)
            result = await ctx.placed.block.run(ctx)
    except TimeoutError:
        if now() < deadline and not limit.expired():
            raise
        result = await _out_of_time(ctx)
    except _PASSING:
        raise
    except GoferError as error:
        result = BlockResult(
            status="failed", failure_reason=str(error), failure_category=error.category
        )
        result.stops = "body" if isinstance(error, commits.UnknownActionError) else None
    if isinstance(result, BlockResult) and result.status != "completed":
        if result.failure_category == "budget":
            result.stops = "run"
        await _explain(ctx, result)
    return result


async def _out_of_time(ctx: Context) -> BlockResult:
    async with ctx.platform.db.engine.connect() as connection:
        cap = await budgets.tightest_on_time(connection, ctx.run.org_id)
    if cap and cap.is_reached:
        return BlockResult(status="failed", failure_reason=cap.refusal(), failure_category="budget")
    minutes = ctx.spec.agent.max_elapsed_time_minutes
    return BlockResult(
        status="timed_out",
        failure_reason=f"The run reached its time limit of {minutes} min, in {ctx.row.label}. "
        "Raise max_elapsed_time_minutes, or pass --max-minutes.",
        failure_category="time_limit",
        stops="run",
    )


async def _explain(ctx: Context, result: BlockResult) -> None:
    """Map a failure to error codes, and put it in the output for later blocks to read."""
    is_mapped = result.errors or ctx.placed.block.maps_own_errors
    if not (is_mapped or ctx.broken or result.failure_category in _UNCLASSIFIED):
        with suppress(GoferError):  # the failure itself matters more
            if codes := await ctx.error_codes():
                result.errors = await questions.classify(ctx, result.failure_reason or "", codes)
    if not isinstance(result.output, list):
        failure = result.model_dump(
            include={"status", "failure_reason", "failure_category", "errors"}
        )
        result.output = (result.output or {}) | failure


def _ends_run(ctx: Context, result: BlockResult) -> bool:
    """So that no block can go on from its page."""
    placed = ctx.placed
    follows = placed.next or placed.loops or result.branch or ctx.program.finally_label
    return result.status == "completed" and not (follows or ctx.run.borrowed_lane)


async def _checkpoint(ctx: Context) -> str | None:
    if (session := ctx.session) is None or ctx.spec.is_task:
        return None
    key = f"{ctx.row.org_id}/{ctx.row.run_id}/checkpoints/{ctx.row.id}.{ctx.row.epoch}"
    await outages.outlast(lambda: session.call(browser.CHECKPOINT, key=key), _OUTAGE_S)
    return key


async def _record(ctx: Context, result: BlockResult) -> None:
    row = ctx.row
    try:
        row.output = await ctx.pack(result.output)
    except GoferError as error:
        result.status, result.failure_reason = "failed", str(error)
        result.failure_category = error.category
    row.status, row.modified_at = result.status, now()
    row.result = result.model_dump(mode="json", exclude={"output"}, exclude_defaults=True)
    # A rerun that keeps a whole loop goes on from its last page.
    row.checkpoint = (None if _ends_run(ctx, result) else await _checkpoint(ctx)) or (
        ctx.checkpoint if ctx.placed.block.children else None
    )
    recorded = await ctx.platform.db.execute(
        update(BlockRun)
        .where(col(BlockRun.id) == row.id, col(BlockRun.epoch) == row.epoch)
        .values(row.model_dump(include={"status", "result", "output", "checkpoint", "modified_at"}))
        .returning(col(BlockRun.id))
    )
    if not recorded.first():
        raise SupersededError("A newer attempt has taken over.")


def _answer(row: BlockRun) -> BlockAnswer:
    result = row.result or {}
    failed = row.status != "completed"
    failure = Failure(row.status, row.id, stops=result.get("stops")) if failed else None
    return BlockAnswer(failure, result.get("branch"), row.checkpoint)
