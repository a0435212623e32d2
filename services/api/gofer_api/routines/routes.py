"""Routines: what runs have learned, as portable documents."""

import asyncio
from datetime import datetime
from difflib import unified_diff
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel
from sqlmodel import col
from sqlmodel.sql.expression import SelectOfScalar

from gofer_api import script
from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_api.routines import in_words
from gofer_api.wire import LongPage, Page, web_address
from gofer_common import data_schema, routines
from gofer_common.contracts.routine import Routine
from gofer_common.db import owned
from gofer_common.errors import ConflictError
from gofer_common.tables import RoutineVersion

router = APIRouter(prefix="/routines", tags=["routines"])


class RoutineSummary(BaseModel):
    routine_id: str
    version: int
    status: str
    pinned: bool
    held_because: str | None
    goal: str
    url: str | None
    inputs: list[str]
    fixed_inputs: dict[str, str]  # it replays only for these values
    step_count: int
    live_because: str | None
    source_run_id: str | None
    created_at: datetime


class Difference(BaseModel):
    before: str
    after: str
    lines: list[str]  # each starts with "+", "-" or a space; none if they are the same


async def _own_routine(routine_id: str, caller: Caller, platform: AppPlatform) -> RoutineVersion:
    return await platform.db.get(RoutineVersion, caller.org_id, routine_id, "routine")


OwnRoutine = Annotated[RoutineVersion, Depends(_own_routine)]


@router.get("")
async def list_routines(caller: Caller, platform: AppPlatform, page: Page) -> list[RoutineSummary]:
    """Every version, newest first. `status` is active, held or superseded."""
    query = owned(RoutineVersion, caller.org_id).order_by(col(RoutineVersion.id).desc())
    return [summary(row) for row in await platform.db.all(page.of(query))]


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
    return summary(await routines.save(platform.db, caller.org_id, routine, None))


@router.get("/{routine_id}", response_model_exclude_none=True)
async def get_routine(row: OwnRoutine) -> Routine:
    """The portable document, which holds no secret and can be imported elsewhere."""
    return Routine.model_validate(row.body)


@router.get("/{routine_id}/script", response_class=PlainTextResponse)
async def export_routine(row: OwnRoutine) -> str:
    """A standalone Playwright script in Python. It takes its logins from the environment."""
    return await asyncio.to_thread(script.render, Routine.model_validate(row.body))


@router.get("/{routine_id}/steps")
async def read_routine(row: OwnRoutine) -> list[str]:
    """In words."""
    return _lines(row)


@router.get("/{routine_id}/versions")
async def list_routine_versions(
    row: OwnRoutine, platform: AppPlatform, page: LongPage
) -> list[RoutineSummary]:
    """Of the same task, newest first."""
    return [summary(each) for each in await platform.db.all(page.of(_versions(row)))]


@router.get("/{routine_id}/diff")
async def compare_routines(row: OwnRoutine, platform: AppPlatform, against: str = "") -> Difference:
    """Against another version. Unset: the active one or, for that itself, the one before."""
    if against:
        other: RoutineVersion | None = await platform.db.get(
            RoutineVersion, row.org_id, against, "routine"
        )
    else:
        earlier, active = RoutineVersion.version < row.version, RoutineVersion.status == "active"
        other = await platform.db.first(
            _versions(row).where(earlier if row.status == "active" else active)
        )
    if other is None:
        raise ConflictError(f"Routine {row.id} has no other version to compare it with.")
    before, after = _lines(other), _lines(row)
    changes = unified_diff(before, after, lineterm="", n=len(before) + len(after))
    return Difference(before=other.id, after=row.id, lines=list(changes)[3:])


@router.post("/{routine_id}/pin")
async def pin_routine(row: OwnRoutine, platform: AppPlatform) -> RoutineSummary:
    """Make this version the active one, and hold whatever is learned while it is pinned."""
    return summary(await routines.pin(platform.db, row, True))


@router.post("/{routine_id}/unpin")
async def unpin_routine(row: OwnRoutine, platform: AppPlatform) -> RoutineSummary:
    return summary(await routines.pin(platform.db, row, False))


@router.post("/{routine_id}/rollback")
async def roll_back_routine(row: OwnRoutine, platform: AppPlatform) -> RoutineSummary:
    """Make this earlier version the active one again or, given the active one, the one before."""
    return summary(await routines.roll_back(platform.db, row))


@router.post("/{routine_id}/approve")
async def approve_routine(row: OwnRoutine, platform: AppPlatform) -> RoutineSummary:
    """Make a held version the active one."""
    return summary(await routines.approve(platform.db, row))


@router.delete("/{routine_id}", status_code=204)
async def delete_routine(row: OwnRoutine, platform: AppPlatform) -> None:
    """With its active version gone, a task next runs live."""
    await platform.db.delete(row)


def _versions(row: RoutineVersion) -> SelectOfScalar[RoutineVersion]:
    query = owned(RoutineVersion, row.org_id).where(RoutineVersion.key == row.key)
    return query.order_by(col(RoutineVersion.version).desc())


def _lines(row: RoutineVersion) -> list[str]:
    return in_words.lines(Routine.model_validate(row.body))


def summary(row: RoutineVersion) -> RoutineSummary:
    routine = Routine.model_validate(row.body)
    return RoutineSummary(
        routine_id=row.id,
        version=row.version,
        status=row.status,
        pinned=row.pinned,
        held_because=row.held_because,
        goal=routine.task.goal,
        url=routine.task.url,
        inputs=routine.task.inputs,
        fixed_inputs=routine.task.fixed,
        step_count=len(routine.steps) + sum(len(each.steps) for each in routine.detours),
        live_because=routine.live_because,
        source_run_id=row.source_run_id,
        created_at=row.created_at,
    )
