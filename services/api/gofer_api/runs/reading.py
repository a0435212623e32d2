"""Reading and listing runs."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel
from sqlmodel import col

from gofer_api.context import AppPlatform
from gofer_api.runs.access import OwnRun
from gofer_api.runs.search import RunSearch
from gofer_api.wire import RawJson
from gofer_common import run_view
from gofer_common.run_view import RunView
from gofer_common.tables import Run

router = APIRouter(prefix="/runs", tags=["runs"])


class RunSummary(BaseModel):
    run_id: str
    task_run_id: str
    task_run_type: str
    workflow_permanent_id: str | None
    status: str
    retry_pending: bool
    title: str
    failure_reason: str | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


@router.get("")
async def list_runs(
    search: RunSearch,
    run_type: Annotated[list[str] | None, Query()] = None,
    agent_id: str = "",
) -> list[RunSummary]:
    """Newest first."""
    if run_type:
        search.where(col(Run.run_type).in_(run_type))
    if agent_id:
        search.where(Run.agent_id == agent_id)
    return [
        RunSummary(
            run_id=run.id,
            task_run_id=run.id,
            task_run_type=run.run_type,
            workflow_permanent_id=run.agent_id,
            **run.model_dump(),
        )
        for run in await search.rows()
    ]


@router.get("/{run_id}", response_model=RunView)
async def get_run(run: OwnRun, platform: AppPlatform) -> Response:
    """Once `finished_at` is set, the output and every file can be read."""
    return RawJson(await run_view.as_json(platform, run))
