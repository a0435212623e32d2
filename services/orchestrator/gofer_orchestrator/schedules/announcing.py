"""The webhook of a firing that failed. It has a workflow of its own, so that no alarm waits."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.exceptions import ActivityError, WorkflowAlreadyStartedError

from gofer_common import agent_runs, temporal, webhooks
from gofer_common.contracts.agent import Agent
from gofer_common.errors import NotFoundError
from gofer_common.platform import Platform
from gofer_common.tables import Firing, Schedule
from gofer_orchestrator.activities import try_again
from gofer_orchestrator.workflow import WEBHOOK_RETRIES


@dataclass(frozen=True)
class FiringRef:
    org_id: str
    firing_id: str


@workflow.defn(name="AnnounceFiring")
class AnnounceWorkflow:
    @workflow.run
    async def run(self, ref: FiringRef) -> None:
        with suppress(ActivityError):  # each attempt is in the delivery log
            await workflow.execute_activity(
                "announce_firing",
                ref,
                start_to_close_timeout=timedelta(minutes=1),
                retry_policy=WEBHOOK_RETRIES,
            )


async def start(client: Client, firing: Firing) -> None:
    with suppress(WorkflowAlreadyStartedError):
        await client.start_workflow(
            AnnounceWorkflow.run,
            FiringRef(firing.org_id, firing.id),
            id=temporal.workflow_id(firing.org_id, firing.id),
            task_queue=temporal.TASK_QUEUE,
        )


@dataclass(frozen=True)
class Announcer:
    platform: Platform

    @activity.defn
    async def announce_firing(self, ref: FiringRef) -> None:
        db = self.platform.db
        with suppress(NotFoundError):  # its schedule or agent has been deleted
            firing = await db.get(Firing, ref.org_id, ref.firing_id, "firing")
            schedule = await db.get(Schedule, ref.org_id, firing.schedule_id, "schedule")
            version = await agent_runs.latest_version(db, ref.org_id, schedule.agent_id)
            if url := Agent.model_validate(version.body).webhook_callback_url:
                delivery = await webhooks.announce_failure(self.platform, firing, url)
                if delivery.retryable:
                    raise try_again(delivery.error or "")
