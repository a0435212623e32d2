"""Canceling runs. The api only asks: the orchestrator closes the browser and writes the status."""

import asyncio
import logging
import time

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field
from sqlmodel import col, func, update
from temporalio.service import RPCError

from gofer_api.auth import Caller
from gofer_api.context import AppContext, Context
from gofer_api.runs.access import OwnRun
from gofer_api.wire import Body, RawJson
from gofer_common import run_view, temporal
from gofer_common.run_view import RunView
from gofer_common.tables import Run, now

log = logging.getLogger(__name__)

_WAIT_S = 5
_POLL_S = 0.05
_TEMPORAL_S = 3

router = APIRouter(prefix="/runs", tags=["runs"])


class BulkCancel(Body):
    run_ids: list[str] = Field(max_length=100)


class BulkCanceled(BaseModel):
    cancelled: list[str]
    failed: list[str]


@router.post("/cancel")
async def cancel_runs(body: BulkCancel, caller: Caller, context: AppContext) -> BulkCanceled:
    """Doesn't wait. `failed` are the runs that don't exist or had already ended."""
    asked = await _request(context, caller.org_id, body.run_ids)
    run_ids = dict.fromkeys(body.run_ids)
    return BulkCanceled(
        cancelled=[run_id for run_id in run_ids if run_id in asked],
        failed=[run_id for run_id in run_ids if run_id not in asked],
    )


@router.post("/{run_id}/cancel", response_model=RunView)
async def cancel_run(run: OwnRun, context: AppContext) -> Response:
    """No action starts after this. Waits up to 5 s for the run to end; harmless if it has."""
    await _request(context, run.org_id, [run.id])
    deadline = time.monotonic() + _WAIT_S
    while not run.finished_at and time.monotonic() < deadline and not context.closing.is_set():
        await asyncio.sleep(_POLL_S)
        run = await context.platform.db.get(Run, run.org_id, run.id, "run")
    return RawJson(await run_view.as_json(context.platform, run))


async def _request(context: Context, org_id: str, run_ids: list[str]) -> set[str]:
    """Returns the runs that were still open."""
    marked = await context.platform.db.execute(
        update(Run)
        .where(col(Run.org_id) == org_id, col(Run.id).in_(run_ids), col(Run.finished_at).is_(None))
        .values(cancel_requested_at=func.coalesce(Run.cancel_requested_at, now()))
        .returning(col(Run.id))
    )
    still_open = set(marked.scalars())
    await asyncio.gather(*(_cancel_workflow(context, org_id, run_id) for run_id in still_open))
    return still_open


async def _cancel_workflow(context: Context, org_id: str, run_id: str) -> None:
    workflow = context.temporal.get_workflow_handle(temporal.workflow_id(org_id, run_id))
    try:
        await asyncio.wait_for(workflow.cancel(), _TEMPORAL_S)
    except (RPCError, TimeoutError) as error:
        # The mark on the row still stops the run, at its next action or when it starts.
        log.warning("The workflow of %s was not told to cancel: %r", run_id, error)
