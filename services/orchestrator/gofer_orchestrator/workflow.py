"""The workflows. They only walk the graph, and wait."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, ChildWorkflowError, is_cancelled_exception

from gofer_common.temporal import RUN_WORKFLOW, WAKE, RunRef, searched
from gofer_orchestrator.walk import (
    BlockAnswer,
    BlockCall,
    Cursor,
    Failure,
    Frame,
    Plan,
    Retry,
    Walk,
)

_BUGS = ["AssertionError", "AttributeError", "KeyError", "TypeError", "ValidationError"]
# Otherwise a block fails only while a part of Gofer is away. This bears two minutes of that.
_RETRIES = RetryPolicy(timedelta(seconds=0.5), 2, timedelta(seconds=4), 32, _BUGS)
# 2, 8 and 32 seconds, 2, 9 and 34 minutes, and then hourly: 12 attempts in some 6 hours.
WEBHOOK_RETRIES = RetryPolicy(timedelta(seconds=2), 4, timedelta(hours=1), 12)
_HEARTBEAT = timedelta(seconds=8)
WEBHOOK_OPTIONS: dict[str, Any] = {
    "start_to_close_timeout": timedelta(minutes=1),
    "heartbeat_timeout": _HEARTBEAT,
}
_PATIENT = RetryPolicy(maximum_interval=timedelta(seconds=5), non_retryable_error_types=_BUGS)
_BLOCK_TIME = timedelta(hours=9)  # the run's own deadline comes first
_STEPS_PER_HISTORY = 200


class Walker:
    def __init__(self) -> None:
        self._woken = False
        self._steps = 0

    @workflow.signal(name=WAKE)
    def wake(self) -> None:
        self._woken = True

    async def walk(self, ref: RunRef, walk: Walk) -> Failure | None:
        """Walk to the end, or to a failure that nothing handles."""
        nodes, cursor = walk.plan.nodes, walk.cursor
        while cursor.label or len(cursor.frames) > cursor.inherited:
            self._renew_history(ref, walk)
            if cursor.label is None:
                _next_iteration(walk)
                continue
            node = nodes[cursor.label]
            answer = await self._run_block(ref, cursor, node.quick)
            cursor.checkpoint = answer.checkpoint or cursor.checkpoint
            if answer.wait_s is not None:
                await self._sleep(answer.wait_s)
            elif answer.until is not None and answer.parallel > 1:
                await self._fan_out(ref, walk, answer.until, answer.parallel)
            elif answer.until is not None:
                cursor.frames.append(Frame(cursor.label, cursor.passes, answer.until))
                _go(cursor, node.body)
            elif answer.failure is None or (node.continue_on_failure and not answer.failure.stops):
                _go(cursor, answer.branch or node.next)
            elif not _handle_in_loop(walk, answer.failure):
                return answer.failure
        return None

    async def _run_block(self, ref: RunRef, cursor: Cursor, quick: bool) -> BlockAnswer:
        assert cursor.label
        self._woken = False  # before the block looks, so that no signal after that is missed
        call = BlockCall(
            ref,
            cursor.label,
            [frame.index for frame in cursor.frames],
            cursor.checkpoint,
            cursor.passes,
            cursor.broken,
            cursor.in_finally,
            in_item=cursor.inherited > 0,
        )
        options: dict[str, Any] = {
            "result_type": BlockAnswer,
            "start_to_close_timeout": _BLOCK_TIME,
            "retry_policy": _RETRIES,
        }
        if not quick:
            options["heartbeat_timeout"] = _HEARTBEAT
        execute = workflow.execute_local_activity if quick else workflow.execute_activity
        try:
            answer: BlockAnswer = await execute("run_block", call, **options)
        except ActivityError as error:
            if is_cancelled_exception(error):
                raise asyncio.CancelledError from None
            reason = f"Block {cursor.label} could not be run: {error.__cause__}"
            return BlockAnswer(Failure("failed", reason=reason, stops="run"))
        return answer

    async def _fan_out(self, ref: RunRef, walk: Walk, until: int, width: int) -> None:
        """Each item is a workflow of its own. After a failure, those under way still finish."""
        cursor = walk.cursor
        running: list[asyncio.Task[Failure | None]] = []
        failures: list[Failure] = []
        try:
            while True:
                more = cursor.passes < until and not failures and self._steps < _STEPS_PER_HISTORY
                if more and len(running) < width:
                    running.append(asyncio.create_task(_run_item(ref, walk, cursor.passes)))
                    cursor.passes += 1
                    self._steps += 1
                    continue
                if not running:
                    break
                await workflow.wait_condition(lambda: any(item.done() for item in running))
                for item in [item for item in running if item.done()]:
                    running.remove(item)
                    failures += filter(None, [item.result()])
        except asyncio.CancelledError:
            for item in running:
                item.cancel()
            raise
        if failures:
            worst = next((each for each in failures if each.stops == "run"), failures[0])
            if worst.block_run_id is None:
                raise _BrokenOffError(worst)
            cursor.broken = worst.block_run_id

    async def _sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await workflow.wait_condition(lambda: self._woken, timeout=max(seconds, 0.001))

    def _renew_history(self, ref: RunRef, walk: Walk | None) -> None:
        self._steps += 1
        if self._steps > _STEPS_PER_HISTORY:
            workflow.continue_as_new(args=[ref, walk])


class _BrokenOffError(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


def _go(cursor: Cursor, label: str | None, passes: int = 0, broken: str | None = None) -> None:
    cursor.label, cursor.passes, cursor.broken = label, passes, broken


def _next_iteration(walk: Walk) -> None:
    cursor = walk.cursor
    frame = cursor.frames[-1]
    frame.index += 1
    if frame.index < frame.until:
        _go(cursor, walk.plan.nodes[frame.loop].body)
    else:
        _go(cursor, cursor.frames.pop().loop, frame.index)


def _handle_in_loop(walk: Walk, failure: Failure) -> bool:
    """Skip to the next item, or hand the failure to the loop. False if there is no loop to ask."""
    cursor, nodes = walk.cursor, walk.plan.nodes
    if not cursor.frames or not cursor.label or failure.block_run_id is None:
        return False
    node, loop = nodes[cursor.label], nodes[cursor.frames[-1].loop]
    skips = node.next_loop_on_failure or loop.next_loop_on_failure
    if skips and failure.stops != "run":
        _go(cursor, None)
    elif len(cursor.frames) > cursor.inherited:
        frame = cursor.frames.pop()
        _go(cursor, frame.loop, frame.index, failure.block_run_id)
    else:
        return False
    return True


async def _run_item(ref: RunRef, walk: Walk, index: int) -> Failure | None:
    loop = walk.cursor.label or ""
    frames = [*walk.cursor.frames, Frame(loop, index, index + 1)]
    cursor = replace(walk.cursor, frames=frames, inherited=len(frames))
    _go(cursor, walk.plan.nodes[loop].body)
    name = ".".join([loop, *(str(frame.index) for frame in frames)])
    try:
        return await workflow.execute_child_workflow(
            ItemWorkflow.run,
            args=[ref, Walk(walk.plan, cursor)],
            id=f"{workflow.info().workflow_id}/{name}",
            search_attributes=searched(workflow.info().typed_search_attributes),
        )
    except ChildWorkflowError as error:
        return Failure("failed", reason=f"Item {index} of {loop} broke off: {error.__cause__}")


@workflow.defn(name="Item")
class ItemWorkflow(Walker):
    """One item of a parallel loop."""

    @workflow.run
    async def run(self, ref: RunRef, walk: Walk) -> Failure | None:
        try:
            failure = await self.walk(ref, walk)
        except _BrokenOffError as error:
            failure = error.failure
        await _local("close_browser", ref)
        return failure


@workflow.defn(name=RUN_WORKFLOW)
class RunWorkflow(Walker):
    @workflow.run
    async def run(self, ref: RunRef, walk: Walk | None) -> None:
        try:
            failure = await self._attempts(ref, walk)
        except (asyncio.CancelledError, ActivityError) as error:
            status = "canceled" if is_cancelled_exception(error) else "failed"
            failure = Failure(status, reason=f"The run could not go on: {error.__cause__}")
        except _BrokenOffError as error:
            failure = error.failure
        ending = asyncio.create_task(_end(ref, failure))
        while not ending.done():
            with suppress(asyncio.CancelledError):  # too late: the webhook must still go out
                await asyncio.shield(ending)

    async def _attempts(self, ref: RunRef, walk: Walk | None) -> Failure | None:
        while True:
            walk = walk or await self._begin(ref)
            plan, cursor = walk.plan, walk.cursor
            failure = await self.walk(ref, walk)
            if cursor.in_finally:  # it can fail a good run, but not rescue a bad one
                return cursor.failure or failure
            if failure and failure.status == "canceled":
                return failure
            if failure and plan.retries and await self._pause_for_retry(ref, failure):
                walk = None
            elif plan.last:
                last = Cursor(
                    plan.last, checkpoint=cursor.checkpoint, in_finally=True, failure=failure
                )
                walk = Walk(plan, last)
            else:
                return failure

    async def _begin(self, ref: RunRef) -> Walk:
        while True:
            self._woken = False
            plan: Plan | None = await _local("begin_run", ref, result_type=Plan | None)
            if plan:
                return Walk(plan, Cursor(plan.first))
            await self._sleep(30)  # an earlier run of the agent wakes this one
            self._renew_history(ref, None)

    async def _pause_for_retry(self, ref: RunRef, failure: Failure) -> bool:
        retry: Retry | None = await _local("plan_retry", ref, failure, result_type=Retry | None)
        if retry and retry.webhook:
            await deliver_webhook(ref, RetryPolicy(maximum_attempts=3))
        if retry and retry.delay_s:
            await workflow.sleep(retry.delay_s)
        return retry is not None


async def _local(name: str, *args: Any, result_type: Any = None) -> Any:
    return await workflow.execute_local_activity(
        name,
        args=args,
        result_type=result_type,
        start_to_close_timeout=timedelta(minutes=5),
        retry_policy=_PATIENT,
    )


async def _end(ref: RunRef, failure: Failure | None) -> None:
    if await _local("finish_run", ref, failure):
        await deliver_webhook(ref, WEBHOOK_RETRIES)


async def deliver_webhook(ref: RunRef, retries: RetryPolicy) -> None:
    try:
        await workflow.execute_activity(
            "deliver_webhook", ref, retry_policy=retries, **WEBHOOK_OPTIONS
        )
    except ActivityError as error:
        if is_cancelled_exception(error):
            raise asyncio.CancelledError from None
