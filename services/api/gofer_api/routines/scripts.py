"""Skyvern's scripts. One is a routine, to read; or uploaded Python, which is kept as an agent."""

import asyncio
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field
from sqlalchemy import Select, null, select, union_all
from sqlmodel import col

from gofer_api import script, tag_store
from gofer_api.agents import saving
from gofer_api.agents.access import living
from gofer_api.agents.runs import AgentRunRequest, run_agent
from gofer_api.agents.shapes import SavedAgent
from gofer_api.auth import Caller
from gofer_api.context import AppContext, AppPlatform
from gofer_api.routines import script_files
from gofer_api.routines.script_files import MAIN, FileNode, NewFile
from gofer_api.runs import idempotency, starting
from gofer_api.wire import Body, Page
from gofer_common import agent_runs
from gofer_common.contracts.routine import Routine
from gofer_common.errors import InvalidError, NotFoundError
from gofer_common.run_view import RunView
from gofer_common.tables import AgentRow, AgentVersion, RoutineVersion

router = APIRouter(prefix="/scripts", tags=["routines"])

_IS_SCRIPT = tag_store.has(value=script_files.TAG)


class Script(BaseModel):
    script_id: str  # the routine's id, or the agent's
    script_revision_id: str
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


class NewScript(Body):
    unsupported = {"workflow_id": (), "run_id": ()}

    files: list[NewFile] = Field(min_length=1, max_length=100)


class SavedScript(BaseModel):
    script_id: str
    version: int
    file_count: int
    file_tree: dict[str, FileNode]
    created_at: datetime


async def _uploaded(script_id: str, caller: Caller, platform: AppPlatform) -> AgentRow:
    query = living(caller.org_id).where(AgentRow.id == script_id, _IS_SCRIPT)
    if agent := await platform.db.first(query):
        return agent
    await platform.db.get(RoutineVersion, caller.org_id, script_id, "script")
    raise InvalidError(
        f"{script_id} is a routine, which is only read here. Run its task or agent to replay it."
    )


Uploaded = Annotated[AgentRow, Depends(_uploaded)]


@router.get("")
async def get_scripts(caller: Caller, platform: AppPlatform, page: Page) -> list[Script]:
    """Every version of every routine, and the latest of each uploaded script, newest first."""
    rows = await platform.db.execute(page.of(_all_of(caller.org_id)))
    return [Script(**row) for row in rows.mappings()]


@router.get("/{script_id}")
async def get_script(script_id: str, caller: Caller, platform: AppPlatform) -> ScriptWithFiles:
    """With the source, as plain text, where there is one."""
    query = _all_of(caller.org_id)
    found = await platform.db.execute(query.where(query.selected_columns.script_id == script_id))
    if not (fields := found.mappings().first()):
        raise NotFoundError(f"There is no script {script_id[:100]}.")
    try:
        if fields["script_revision_id"] == script_id:
            row = await platform.db.get(RoutineVersion, caller.org_id, script_id, "script")
            texts = {MAIN: await asyncio.to_thread(script.render, Routine.model_validate(row.body))}
        else:
            latest = await agent_runs.latest_version(platform.db, caller.org_id, script_id)
            texts = script_files.of_agent(latest.body)
    except InvalidError as error:
        return ScriptWithFiles(**fields, files=[], no_files_because=str(error))
    files = [ScriptFile(path=path, content=content) for path, content in texts.items()]
    return ScriptWithFiles(**fields, files=files)


@router.post("")
async def create_script(body: NewScript, caller: Caller, platform: AppPlatform) -> SavedScript:
    """Saved as an agent with the tag `script`, whose one Code block is `main.py`."""
    file = saving.AgentFile(json_definition=script_files.as_agent(body.files))
    return _saved(body, await saving.create_agent(file, caller, platform))


@router.post("/{script_id}/deploy")
async def deploy_script(
    agent: Uploaded, body: NewScript, caller: Caller, platform: AppPlatform
) -> SavedScript:
    """Saves a new version with these files alone. The agent's inputs and settings stay."""
    latest = await agent_runs.latest_version(platform.db, agent.org_id, agent.id)
    file = saving.AgentFile(json_definition=script_files.redeployed(latest.body, body.files))
    return _saved(body, await saving.update_agent(agent, file, caller, platform))


@router.post("/{script_id}/run", dependencies=idempotency.ONCE)
async def run_script(
    agent: Uploaded, caller: Caller, context: AppContext, parent: starting.Traceparent = ""
) -> RunView:
    """Queue a run of its latest version."""
    return await run_agent(AgentRunRequest(workflow_id=agent.id), caller, context, parent=parent)


def _saved(body: NewScript, agent: SavedAgent) -> SavedScript:
    return SavedScript(
        script_id=agent.agent_id,
        version=agent.version,
        file_count=len(body.files),
        file_tree=script_files.tree(body.files, agent.created_at),
        created_at=agent.created_at,
    )


def _all_of(org_id: str) -> Select[Any]:
    def columns(table: Any, script_id: Any, run_id: Any) -> Select[Any]:
        values = (script_id, table.id, table.org_id, run_id, table.version, *[table.created_at] * 2)
        named = zip(values, Script.model_fields, strict=True)
        return select(*(value.label(name) for value, name in named)).where(table.org_id == org_id)

    both = union_all(
        columns(RoutineVersion, RoutineVersion.id, RoutineVersion.source_run_id),
        columns(AgentVersion, AgentVersion.agent_id, null())
        .join(AgentRow, col(AgentRow.id) == AgentVersion.agent_id)
        .where(col(AgentRow.version) == AgentVersion.version, col(AgentRow.deleted_at).is_(None))
        .where(_IS_SCRIPT),
    ).subquery()
    return select(both).order_by(both.c.created_at.desc(), both.c.script_id)
