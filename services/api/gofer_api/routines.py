"""Routines: what runs have learned, as portable documents."""

import asyncio
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel
from sqlmodel import col

from gofer_api import script
from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_api.wire import Page, web_address
from gofer_common import data_schema, routines
from gofer_common.contracts.routine import Routine
from gofer_common.db import owned
from gofer_common.tables import RoutineVersion

router = APIRouter(prefix="/routines", tags=["routines"])


class RoutineSummary(BaseModel):
    routine_id: str
    version: int
    status: str
    held_because: str | None
    goal: str
    url: str | None
    step_count: int
    live_because: str | None
    source_run_id: str | None
    created_at: datetime


async def _own_routine(routine_id: str, caller: Caller, platform: AppPlatform) -> RoutineVersion:
    return await platform.db.get(RoutineVersion, caller.org_id, routine_id, "routine")


OwnRoutine = Annotated[RoutineVersion, Depends(_own_routine)]


@router.get("")
async def list_routines(caller: Caller, platform: AppPlatform, page: Page) -> list[RoutineSummary]:
    """Every version, newest first. `status` is active, held or superseded."""
    query = owned(RoutineVersion, caller.org_id).order_by(col(RoutineVersion.id).desc())
    return [_summary(row) for row in await platform.db.all(page.of(query))]


@router.post("")
async def import_routine(
    routine: Routine,
    caller: Caller,
    platform: AppPlatform,
    url: Annotated[str, Query(description="Replaces the document's `task.url`.")] = "",
) -> RoutineSummary:
    """Make a document the active routine for its task."""
    # In the form that a task's own url and schema take, or no run would ever match it.
    task = routine.task
    if start_page := url or task.url:
        task.url = web_address(start_page, "url")
    task.data_schema = await asyncio.to_thread(data_schema.normalize, task.data_schema)
    return _summary(await routines.save(platform.db, caller.org_id, routine, None))


@router.get("/{routine_id}", response_model_exclude_none=True)
async def get_routine(row: OwnRoutine) -> Routine:
    """The portable document, which holds no secret and can be imported elsewhere."""
    return Routine.model_validate(row.body)


@router.get("/{routine_id}/script", response_class=PlainTextResponse)
async def export_routine(row: OwnRoutine) -> str:
    """A standalone Playwright script in Python. It takes its logins from the environment."""
    return await asyncio.to_thread(script.render, Routine.model_validate(row.body))


@router.post("/{routine_id}/approve")
async def approve_routine(row: OwnRoutine, platform: AppPlatform) -> RoutineSummary:
    """Make a held version the active one."""
    return _summary(await routines.approve(platform.db, row))


@router.delete("/{routine_id}", status_code=204)
async def delete_routine(row: OwnRoutine, platform: AppPlatform) -> None:
    """With its active version gone, a task next runs live."""
    await platform.db.delete(row)


def _summary(row: RoutineVersion) -> RoutineSummary:
    routine = Routine.model_validate(row.body)
    return RoutineSummary(
        routine_id=row.id,
        version=row.version,
        status=row.status,
        held_because=row.held_because,
        goal=routine.task.goal,
        url=routine.task.url,
        step_count=len(routine.steps),
        live_because=routine.live_because,
        source_run_id=row.source_run_id,
        created_at=row.created_at,
    )
