"""The run's workflow."""

import asyncio
from contextlib import suppress
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, is_cancelled_exception

from gofer_common.temporal import RUN_WORKFLOW, RunRef

_BLOCK_RETRIES = RetryPolicy(maximum_interval=timedelta(seconds=5), maximum_attempts=12)
# About 2, 8 and 30 seconds, 2, 9 and 34 minutes, and then hourly: 12 attempts in some 6 hours.
_WEBHOOK_RETRIES = RetryPolicy(timedelta(seconds=2), 4, timedelta(hours=1), 12)


@workflow.defn(name=RUN_WORKFLOW)
class RunWorkflow:
    @workflow.run
    async def run(self, ref: RunRef) -> None:
        failure = None
        try:
            await workflow.execute_activity(
                "run_block",
                args=[ref, 0],
                start_to_close_timeout=timedelta(hours=4),
                heartbeat_timeout=timedelta(seconds=10),
                retry_policy=_BLOCK_RETRIES,
            )
        except (ActivityError, asyncio.CancelledError) as error:
            if not is_cancelled_exception(error):
                failure = str(error.__cause__)
        await asyncio.shield(self._finish(ref, failure))

    async def _finish(self, ref: RunRef, failure: str | None) -> None:
        if await workflow.execute_local_activity(
            "finish_run", args=[ref, failure], start_to_close_timeout=timedelta(minutes=2)
        ):
            with suppress(ActivityError):
                await workflow.execute_activity(
                    "deliver_webhook",
                    ref,
                    start_to_close_timeout=timedelta(minutes=1),
                    retry_policy=_WEBHOOK_RETRIES,
                )
