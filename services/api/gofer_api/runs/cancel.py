"""Canceling runs. The api only asks: the orchestrator closes the browser and writes the status."""

import asyncio
import time

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field
from sqlmodel import col

from gofer_api.auth import Caller
from gofer_api.context import AppContext, Context
from gofer_api.runs.access import OwnRun
from gofer_api.wire import Body, RawJson
from gofer_common import queueing, run_view
from gofer_common.run_view import RunView
from gofer_common.tables import Run

_WAIT_S = 5
_POLL_S = 0.05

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
    chosen = col(Run.id).in_(run_ids)
    return await queueing.cancel(context.platform.db, context.temporal, org_id, chosen)
