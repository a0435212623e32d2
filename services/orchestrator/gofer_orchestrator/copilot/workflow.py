"""One turn of a conversation. Each step is stored, so a restart goes on from the last."""

from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

from gofer_common.contracts.copilot import WORKFLOW, TurnRef

STEP = "copilot_step"
_STEPS_PER_HISTORY = 300


@workflow.defn(name=WORKFLOW)
class CopilotWorkflow:
    @workflow.run
    async def run(self, ref: TurnRef) -> None:
        for _ in range(_STEPS_PER_HISTORY):
            wait_s: float | None = await workflow.execute_activity(
                STEP,
                ref,
                start_to_close_timeout=timedelta(hours=2),
                heartbeat_timeout=timedelta(seconds=8),
                retry_policy=RetryPolicy(
                    maximum_interval=timedelta(seconds=10), maximum_attempts=30
                ),
            )
            if wait_s is None:
                return
            if wait_s:
                await workflow.sleep(wait_s)
        workflow.continue_as_new(ref)
