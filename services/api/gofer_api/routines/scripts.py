"""Skyvern's scripts: each version of a routine, with its exported script as its one file."""

import asyncio
from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel
from sqlmodel import col

from gofer_api import script
from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_api.wire import Page
from gofer_common.contracts.routine import Routine
from gofer_common.db import owned
from gofer_common.errors import InvalidError
from gofer_common.tables import RoutineVersion

router = APIRouter(prefix="/scripts", tags=["routines"])


class Script(BaseModel):
    script_id: str  # the routine's id
    script_revision_id: str  # the same, as a routine never changes
    organization_id: str
    run_id: str | None
    version: int
    created_at: datetime
    modified_at: datetime


class ScriptFile(BaseModel):
    path: str
    content: str


class ScriptWithFiles(Script):
    files: list[ScriptFile]
    no_files_because: str | None = None


@router.get("")
async def get_scripts(caller: Caller, platform: AppPlatform, page: Page) -> list[Script]:
    """Every version of every routine, newest first."""
    query = owned(RoutineVersion, caller.org_id).order_by(col(RoutineVersion.id).desc())
    return [_described(row) for row in await platform.db.all(page.of(query))]


@router.get("/{script_id}")
async def get_script(script_id: str, caller: Caller, platform: AppPlatform) -> ScriptWithFiles:
    """With the source, as plain text, where the routine can be exported."""
    row = await platform.db.get(RoutineVersion, caller.org_id, script_id, "script")
    fields = dict(_described(row))
    try:
        source = await asyncio.to_thread(script.render, Routine.model_validate(row.body))
    except InvalidError as error:
        return ScriptWithFiles(**fields, files=[], no_files_because=str(error))
    return ScriptWithFiles(**fields, files=[ScriptFile(path="main.py", content=source)])


@router.post("", include_in_schema=False)
@router.post("/{script_id}/deploy", include_in_schema=False)
async def refuse_script_files(_: Caller) -> None:
    raise InvalidError(
        "create_script and deploy_script are not supported: such a script imports Skyvern's own "
        "runtime, which Gofer doesn't hold. Put its Playwright code in a Code block, or run it on "
        "your machine with page actions."
    )


@router.post("/{script_id}/run", include_in_schema=False)
async def refuse_script_run(_: Caller) -> None:
    raise InvalidError(
        "run_script is not supported: a script here is a routine, which has no inputs or "
        "credentials of its own. Run its task or agent, which replays it."
    )


def _described(row: RoutineVersion) -> Script:
    return Script(
        script_id=row.id,
        script_revision_id=row.id,
        organization_id=row.org_id,
        run_id=row.source_run_id,
        version=row.version,
        created_at=row.created_at,
        modified_at=row.created_at,
    )
