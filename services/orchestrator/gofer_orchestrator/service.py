"""The orchestrator's entry point."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import timedelta

from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from gofer_common import temporal
from gofer_common.platform import Platform
from gofer_orchestrator.activities import Activities
from gofer_orchestrator.announcing import AnnounceFiringWorkflow, Announcer, AnnounceRunWorkflow
from gofer_orchestrator.copilot.workflow import CopilotWorkflow
from gofer_orchestrator.definitions.service import serve as serve_checks
from gofer_orchestrator.measuring import keep_counting
from gofer_orchestrator.reconciler import keep_reconciling
from gofer_orchestrator.sandbox.jail import Jails
from gofer_orchestrator.schedules.firing import FireWorkflow, Firings
from gofer_orchestrator.workflow import ItemWorkflow, RunWorkflow


@asynccontextmanager
async def serve(platform: Platform) -> AsyncIterator[None]:
    client = await temporal.connect(platform.settings)
    jails = Jails()
    activities = Activities(platform, client, jails)
    worker = Worker(
        client,
        task_queue=temporal.TASK_QUEUE,
        workflows=[
            RunWorkflow,
            ItemWorkflow,
            FireWorkflow,
            AnnounceFiringWorkflow,
            AnnounceRunWorkflow,
            CopilotWorkflow,
        ],
        activities=[
            activities.begin_run,
            activities.run_block,
            activities.copilot_step,
            activities.close_browser,
            activities.plan_retry,
            activities.finish_run,
            Announcer(platform).deliver_webhook,
            Firings(platform, client).fire,
            Announcer(platform).announce_firing,
        ],
        # The sandbox imports the module again for each run. Tests replay histories instead.
        workflow_runner=UnsandboxedWorkflowRunner(),
        max_heartbeat_throttle_interval=timedelta(seconds=0.5),
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=2),
        # A submit that is cut short has an unknown outcome, so blocks get time to end.
        graceful_shutdown_timeout=timedelta(seconds=platform.settings.drain_s),
    )
    async with AsyncExitStack() as stack:
        stack.push_async_callback(jails.close)
        await stack.enter_async_context(worker)
        await stack.enter_async_context(serve_checks(platform))
        for chore in (keep_reconciling(platform, client), keep_counting(platform)):
            stack.callback(asyncio.create_task(chore).cancel)
        yield
