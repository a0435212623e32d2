"""The run's activities. All I/O happens here."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager
from datetime import timedelta

from temporalio import activity
from temporalio.client import Client
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from gofer_common import queueing
from gofer_common.contracts.copilot import TurnRef
from gofer_common.errors import GoferError
from gofer_common.platform import Platform
from gofer_common.temporal import RunRef
from gofer_orchestrator import beginning, ending, sessions
from gofer_orchestrator.copilot import step
from gofer_orchestrator.runner import Runner
from gofer_orchestrator.sandbox.jail import Jails
from gofer_orchestrator.waiting import own_workflow_id
from gofer_orchestrator.walk import BlockAnswer, BlockCall, Failure, Plan, Retry

_HEARTBEAT_S = 0.25


@asynccontextmanager
async def heartbeating() -> AsyncIterator[None]:
    """Heartbeats show that this attempt lives, and are how a cancellation reaches it."""

    async def beat() -> None:
        while not activity.info().is_local:
            await asyncio.sleep(_HEARTBEAT_S)
            activity.heartbeat()

    beating = asyncio.create_task(beat())
    try:
        yield
    finally:
        beating.cancel()


def try_again(message: str, after: timedelta | None = None) -> ApplicationError:
    """An expected failure, which Temporal retries without logging a traceback."""
    return ApplicationError(
        message, category=ApplicationErrorCategory.BENIGN, next_retry_delay=after
    )


def run_span(
    platform: Platform, name: str, ref: RunRef, level: int = logging.INFO, **more: str
) -> AbstractContextManager[object]:
    ids = {"org_id": ref.org_id, "run_id": ref.run_id}
    return platform.telemetry.span(name, ref.traceparent, level, **ids, **more)


class Activities:
    def __init__(self, platform: Platform, client: Client, jails: Jails) -> None:
        self._platform = platform
        self._client = client
        self._runner = Runner(platform, client, jails)

    @activity.defn
    async def begin_run(self, ref: RunRef) -> Plan | None:
        """None while the run has to wait its turn."""
        with run_span(self._platform, "begin_run", ref):
            if not (plan := await beginning.begin(self._platform, ref)):
                await queueing.advance(self._platform.db, self._client, ref.org_id)
            return plan

    @activity.defn
    async def run_block(self, call: BlockCall) -> BlockAnswer:
        with run_span(self._platform, "run_block", call.ref, logging.DEBUG, label=call.label):
            try:
                async with heartbeating():
                    return await self._runner.run(call)
            except GoferError as error:
                raise try_again(str(error)) from None

    @activity.defn
    async def copilot_step(self, ref: TurnRef) -> float | None:
        try:
            async with heartbeating():
                return await step.take(self._platform, self._client, ref)
        except GoferError as error:
            raise try_again(str(error)) from None

    @activity.defn
    async def close_browser(self, ref: RunRef) -> None:
        await sessions.close_lane(self._platform, ref.org_id, own_workflow_id())

    @activity.defn
    async def plan_retry(self, ref: RunRef, failure: Failure) -> Retry | None:
        return await ending.plan_retry(self._platform, ref, failure)

    @activity.defn
    async def finish_run(self, ref: RunRef, failure: Failure | None) -> bool:
        """Returns whether a webhook is due."""
        with run_span(self._platform, "finish_run", ref):
            run = await ending.finish(self._platform, self._client, ref, failure)
            return bool(run.webhook_url)
