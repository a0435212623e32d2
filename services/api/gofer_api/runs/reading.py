"""Reading and listing runs."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel
from sqlmodel import col, or_

from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_api.runs.access import OwnRun
from gofer_api.wire import Page
from gofer_common import run_view
from gofer_common.contracts.agent import FinalStatus
from gofer_common.db import owned
from gofer_common.run_view import RunView
from gofer_common.tables import Run

Status = Literal["created", "queued", "running", "paused", FinalStatus]

router = APIRouter(prefix="/runs", tags=["runs"])


class RunSummary(BaseModel):
    run_id: str
    task_run_id: str
    task_run_type: str
    status: str
    title: str
    failure_reason: str | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


@router.get("")
async def list_runs(
    caller: Caller,
    platform: AppPlatform,
    page: Page,
    status: Annotated[list[Status] | None, Query()] = None,
    run_type: Annotated[list[str] | None, Query()] = None,
    search_key: Annotated[str, Query(description="Part of a title, URL or run id.")] = "",
) -> list[RunSummary]:
    """Newest first."""
    query = owned(Run, caller.org_id).order_by(col(Run.id).desc())
    if status:
        query = query.where(col(Run.status).in_(status))
    if run_type:
        query = query.where(col(Run.run_type).in_(run_type))
    if search_key:
        searched = (col(Run.title), col(Run.id), col(Run.request)["url"].as_string())
        query = query.where(or_(*(c.icontains(search_key, autoescape=True) for c in searched)))
    return [
        RunSummary(
            run_id=run.id, task_run_id=run.id, task_run_type=run.run_type, **run.model_dump()
        )
        for run in await platform.db.all(page.of(query))
    ]


@router.get("/{run_id}")
async def get_run(run: OwnRun, platform: AppPlatform) -> RunView:
    """Once the status is final, the output and every file can be read."""
    return await run_view.load(platform, run)
