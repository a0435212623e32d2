"""Reading and listing runs."""

import re
from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel
from sqlalchemy.orm import defer
from sqlmodel import col
from sqlmodel.sql.expression import SelectOfScalar

from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_api.runs.access import OwnRun
from gofer_api.wire import Page, RawJson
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
    workflow_permanent_id: str | None
    status: str
    retry_pending: bool
    title: str
    failure_reason: str | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


async def _matching_runs(
    caller: Caller,
    status: Annotated[list[Status] | None, Query()] = None,
    search_key: Annotated[
        str, Query(max_length=500, description="Part of a title, URL, input or run id.")
    ] = "",
) -> SelectOfScalar[Run]:
    """Newest first, without their large columns."""
    large: tuple[Any, ...] = (Run.searched, Run.request, Run.spec, Run.output)
    query = owned(Run, caller.org_id).options(*map(defer, large))
    if status:
        query = query.where(col(Run.status).in_(status))
    if search_key:
        escaped = re.sub(r"[\\%_]", r"\\\g<0>", search_key.casefold())
        pattern = f"%{escaped}%"
        query = query.where(col(Run.searched).like(pattern) | col(Run.id).like(pattern))
    return query.order_by(col(Run.created_at).desc(), col(Run.id).desc())


MatchingRuns = Annotated[SelectOfScalar[Run], Depends(_matching_runs)]


@router.get("")
async def list_runs(
    query: MatchingRuns,
    platform: AppPlatform,
    page: Page,
    run_type: Annotated[list[str] | None, Query()] = None,
    agent_id: str = "",
) -> list[RunSummary]:
    """Newest first."""
    if run_type:
        query = query.where(col(Run.run_type).in_(run_type))
    if agent_id:
        query = query.where(Run.agent_id == agent_id)
    return [
        RunSummary(
            run_id=run.id,
            task_run_id=run.id,
            task_run_type=run.run_type,
            workflow_permanent_id=run.agent_id,
            **run.model_dump(),
        )
        for run in await platform.db.all(page.of(query), plan_anew=True)
    ]


@router.get("/{run_id}", response_model=RunView)
async def get_run(run: OwnRun, platform: AppPlatform) -> Response:
    """Once `finished_at` is set, the output and every file can be read."""
    return RawJson(await run_view.as_json(platform, run))
