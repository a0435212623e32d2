"""The run's activities. All I/O happens here; the workflow only holds ids."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy.dialects.postgresql import insert
from sqlmodel import col, update
from temporalio import activity
from temporalio.exceptions import ApplicationError

from gofer_common import webhooks
from gofer_common.contracts.agent import AgentDefinition, BlockResult
from gofer_common.errors import GoferError, SessionLostError, SupersededError, UnavailableError
from gofer_common.events import Event
from gofer_common.platform import Platform
from gofer_common.tables import BlockRun, Run, now
from gofer_common.temporal import RunRef
from gofer_orchestrator import ending
from gofer_orchestrator.blocks import task

_HEARTBEAT_S = 0.25


@asynccontextmanager
async def _heartbeating() -> AsyncIterator[None]:
    """Heartbeats show that this attempt lives, and are how a cancellation reaches it."""

    async def beat() -> None:
        while True:
            activity.heartbeat()
            await asyncio.sleep(_HEARTBEAT_S)

    beating = asyncio.create_task(beat())
    try:
        yield
    finally:
        beating.cancel()


class Activities:
    def __init__(self, platform: Platform) -> None:
        self._platform = platform

    @activity.defn
    async def run_block(self, ref: RunRef, index: int) -> str:
        """Returns the block's status. Raises only what another attempt may cure."""
        platform = self._platform
        with platform.telemetry.span("run_block", ref.traceparent, run_id=ref.run_id):
            async with _heartbeating():
                run = await self._running(ref)
                definition = AgentDefinition.model_validate(run.definition)
                block = definition.blocks[index]
                block_run = await self._next_attempt(run, index, block.label, block.block_type)
                if block_run.result:
                    return block_run.status
                try:
                    result = await task.run(platform, block_run, block, definition.headed)
                except SupersededError:
                    return "canceled"
                except (UnavailableError, SessionLostError) as error:
                    raise ApplicationError(str(error), type=error.category) from None
                except GoferError as error:
                    result = BlockResult(
                        status="failed", failure_reason=str(error), failure_category=error.category
                    )
                await platform.db.execute(
                    update(BlockRun)
                    .where(col(BlockRun.id) == block_run.id, col(BlockRun.epoch) == block_run.epoch)
                    .values(status=result.status, result=result.model_dump(), modified_at=now())
                )
                return result.status

    @activity.defn
    async def finish_run(self, ref: RunRef, failure: str | None) -> bool:
        """Returns whether a webhook is due."""
        with self._platform.telemetry.span("finish_run", ref.traceparent, run_id=ref.run_id):
            return bool((await ending.finish(self._platform, ref, failure)).webhook_url)

    @activity.defn
    async def deliver_webhook(self, ref: RunRef) -> None:
        with self._platform.telemetry.span("deliver_webhook", ref.traceparent, run_id=ref.run_id):
            run = await self._platform.db.get(Run, ref.org_id, ref.run_id, "run")
            delivery = await webhooks.deliver(self._platform, run, run.webhook_url or "")
            if delivery.retryable:
                raise ApplicationError(delivery.error or "", type="webhook")

    async def _running(self, ref: RunRef) -> Run:
        run = await self._platform.db.get(Run, ref.org_id, ref.run_id, "run")
        if run.status == "queued":
            await self._platform.db.execute(
                update(Run)
                .where(col(Run.id) == run.id, col(Run.status) == "queued")
                .values(status="running", started_at=now(), modified_at=now())
            )
            event = Event(type="status", run_id=run.id, status="running")
            await self._platform.announce(run.org_id, event)
        return run

    async def _next_attempt(self, run: Run, index: int, label: str, block_type: str) -> BlockRun:
        first = BlockRun(
            id=f"wrb_{run.id.rpartition('_')[2]}{index:03}",
            org_id=run.org_id,
            run_id=run.id,
            label=label,
            block_type=block_type,
            epoch=1,
        )
        row = await self._platform.db.execute(
            insert(BlockRun)
            .values(first.model_dump())
            .on_conflict_do_update(index_elements=["id"], set_={"epoch": col(BlockRun.epoch) + 1})
            .returning(BlockRun)
        )
        return BlockRun(**row.mappings().one())
