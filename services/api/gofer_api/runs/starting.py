"""What every route that starts a run has in common."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import Header
from temporalio.service import RPCError

from gofer_api.context import Context
from gofer_api.runs import idempotency, webhooks
from gofer_common import run_view, temporal
from gofer_common.run_view import RunView
from gofer_common.tables import ApiKey, Run
from gofer_common.telemetry import traceparent

log = logging.getLogger(__name__)

_START_S = 3

Traceparent = Annotated[str, Header(alias="traceparent")]


@contextmanager
def accepting(context: Context, name: str, run: Run, caller: ApiKey, parent: str) -> Iterator[None]:
    """Make `run` the caller's, and begin its trace."""
    with context.platform.telemetry.span(name, parent, run_id=run.id, org_id=run.org_id):
        run.api_key_id, run.traceparent = caller.id, traceparent()
        idempotency.mark(run)
        yield


async def queue(context: Context, run: Run) -> RunView:
    if run.webhook_url:
        await webhooks.check_receiver(context.platform, run.webhook_url)
    await context.platform.db.add(run)
    return await start(context, run)


async def start(context: Context, run: Run) -> RunView:
    """For a run whose row is written."""
    try:
        await asyncio.wait_for(temporal.start_run(context.temporal, run), _START_S)
    except (RPCError, TimeoutError) as error:
        log.warning("%s stays queued until the reconciler starts it: %r", run.id, error)
    return run_view.render(context.platform.settings, run)
