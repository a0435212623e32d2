"""The webhooks of ended runs and failed firings.

The write that records the news also marks its webhook as owed, and only the receiver's verdict
clears the mark. So if the workflow that was to send it is lost, the reconciler starts another.
"""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from sqlmodel import col, select
from temporalio import activity, workflow
from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.exceptions import ActivityError, WorkflowAlreadyStartedError

from gofer_common import agent_runs, temporal, webhooks
from gofer_common.contracts.agent import Agent
from gofer_common.db import Database
from gofer_common.errors import NotFoundError
from gofer_common.platform import Platform
from gofer_common.tables import Firing, Run, Schedule, now
from gofer_common.temporal import RunRef
from gofer_orchestrator.activities import heartbeating, run_span, try_again
from gofer_orchestrator.workflow import WEBHOOK_OPTIONS, WEBHOOK_RETRIES, deliver_webhook

_OWN_FAULT_WAIT = timedelta(seconds=10)
_PAST_NEXT_ATTEMPT = timedelta(hours=2)
_SETTLING = timedelta(seconds=5)


@dataclass(frozen=True)
class FiringRef:
    org_id: str
    firing_id: str


@workflow.defn(name="AnnounceFiring")
class AnnounceFiringWorkflow:
    @workflow.run
    async def run(self, ref: FiringRef) -> None:
        with suppress(ActivityError):  # each attempt is in the delivery log
            await workflow.execute_activity(
                "announce_firing", ref, retry_policy=WEBHOOK_RETRIES, **WEBHOOK_OPTIONS
            )


@workflow.defn(name="AnnounceRun")
class AnnounceRunWorkflow:
    """For a run whose own workflow can't."""

    @workflow.run
    async def run(self, ref: RunRef) -> None:
        await deliver_webhook(ref, WEBHOOK_RETRIES)


async def of_firing(client: Client, firing: Firing) -> None:
    """It has a workflow of its own, so that no alarm waits."""
    await _start(client, "AnnounceFiring", FiringRef(firing.org_id, firing.id), firing)


async def reconcile(db: Database, client: Client) -> None:
    late = now() - _SETTLING
    for firing in await db.all(select(Firing).where(col(Firing.webhook_due_at) < late)):
        await of_firing(client, firing)
    for run in await db.all(select(Run).where(col(Run.webhook_due_at) < late)):
        if await temporal.status_of(client, run) != WorkflowExecutionStatus.RUNNING:
            await _start(client, "AnnounceRun", RunRef(run.org_id, run.id, run.traceparent), run)


async def _start(client: Client, name: str, ref: RunRef | FiringRef, row: Run | Firing) -> None:
    workflow_id = f"{temporal.workflow_id(row.org_id, row.id)}:webhook"
    with suppress(WorkflowAlreadyStartedError):
        await client.start_workflow(name, ref, id=workflow_id, task_queue=temporal.TASK_QUEUE)


@dataclass(frozen=True)
class Announcer:
    platform: Platform

    @activity.defn
    async def deliver_webhook(self, ref: RunRef) -> None:
        span = run_span(self.platform, "deliver_webhook", ref)
        with span, suppress(NotFoundError):  # it has been deleted
            async with heartbeating():
                run = await self.platform.db.get(Run, ref.org_id, ref.run_id, "run")
                delivery = await webhooks.deliver(self.platform, run, run.webhook_url or "")
                await self._settle(run, delivery)

    @activity.defn
    async def announce_firing(self, ref: FiringRef) -> None:
        db, delivery = self.platform.db, None
        with suppress(NotFoundError):  # its schedule has been deleted
            async with heartbeating():
                firing = await db.get(Firing, ref.org_id, ref.firing_id, "firing")
                if url := await self._receiver(firing):
                    delivery = await webhooks.announce_failure(self.platform, firing, url)
                await self._settle(firing, delivery)

    async def _receiver(self, firing: Firing) -> str | None:
        db = self.platform.db
        schedule = await db.get(Schedule, firing.org_id, firing.schedule_id, "schedule")
        with suppress(NotFoundError):  # its agent has been deleted
            version = await agent_runs.latest_version(db, firing.org_id, schedule.agent_id)
            return Agent.model_validate(version.body).webhook_callback_url
        return None

    async def _settle(self, row: Run | Firing, delivery: webhooks.Delivery | None) -> None:
        """Raises if another attempt may do better."""
        error = delivery.error if delivery and delivery.retryable else None
        if delivery and error and not delivery.reached_out:
            raise try_again(error, _OWN_FAULT_WAIT)
        goes_on = error and activity.info().attempt < WEBHOOK_RETRIES.maximum_attempts
        if row.webhook_due_at:
            due_at = now() + _PAST_NEXT_ATTEMPT if goes_on else None
            await self.platform.db.update(row, webhook_due_at=due_at)
        if error:
            raise try_again(error)
