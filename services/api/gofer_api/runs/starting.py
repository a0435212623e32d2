"""What every route that starts a run has in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import Header

from gofer_api.context import Context
from gofer_api.runs import idempotency, webhooks
from gofer_api.runs.task_request import MAX_STEPS
from gofer_common import queueing, quotas, run_view
from gofer_common.run_view import RunView
from gofer_common.tables import ApiKey, Run
from gofer_common.telemetry import traceparent

Traceparent = Annotated[str, Header(alias="traceparent")]
MaxSteps = Annotated[
    int | None,
    Header(alias="x-max-steps-override", ge=1, le=MAX_STEPS, description="For each browser block."),
]


@contextmanager
def accepting(context: Context, name: str, run: Run, caller: ApiKey, parent: str) -> Iterator[None]:
    """Make `run` the caller's, and begin its trace."""
    with context.platform.telemetry.span(name, parent, run_id=run.id, org_id=run.org_id):
        run.api_key_id, run.traceparent = caller.id, traceparent()
        idempotency.mark(run)
        yield


async def queue(context: Context, run: Run) -> RunView:
    (await quotas.standing(context.platform.db, run.org_id)).require_room_for_run()
    if run.webhook_url:
        await webhooks.check_receiver(context.platform, run.webhook_url)
    await context.platform.db.add(run)
    return await start(context, run)


async def start(context: Context, run: Run) -> RunView:
    """For a run whose row is written."""
    await queueing.admit(context.platform.db, context.temporal, run.org_id)
    return run_view.render(context.platform.settings, run)
