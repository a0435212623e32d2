"""How a run's workflow is started, by the api and by the reconciler alike."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from temporalio.client import Client
from temporalio.common import WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError

from gofer_common.settings import Settings
from gofer_common.tables import Run

TASK_QUEUE = "gofer"
RUN_WORKFLOW = "Run"
WAKE = "wake"
_SIGNAL_TIMEOUT = timedelta(seconds=3)


@dataclass(frozen=True)
class RunRef:
    """All that Temporal's history holds of a run."""

    org_id: str
    run_id: str
    traceparent: str = ""


def workflow_id(org_id: str, run_id: str) -> str:
    return f"{org_id}/{run_id}"


async def connect(settings: Settings) -> Client:
    return await Client.connect(settings.temporal_address, namespace=settings.temporal_namespace)


async def start_run(client: Client, run: Run) -> None:
    """Starting a run twice has no effect."""
    with suppress(WorkflowAlreadyStartedError):
        await client.start_workflow(
            RUN_WORKFLOW,
            args=[RunRef(run.org_id, run.id, run.traceparent), None],
            id=workflow_id(run.org_id, run.id),
            task_queue=TASK_QUEUE,
            id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
        )


async def wake(client: Client, waiting_workflow_id: str) -> None:
    """End a wait early. A lost signal only delays it: a waiting block looks again each minute."""
    with suppress(RPCError):
        handle = client.get_workflow_handle(waiting_workflow_id)
        await handle.signal(WAKE, rpc_timeout=_SIGNAL_TIMEOUT)
