"""Starting and listing the runs of agents."""

import json
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Depends
from pydantic import AliasChoices, BaseModel, Field, JsonValue, model_validator
from sqlalchemy import Text, cast, text
from sqlmodel import col

from gofer_api.agents.access import NO_TEMPLATE, OwnAgent
from gofer_api.auth import Caller
from gofer_api.browsers import choosing
from gofer_api.context import AppContext
from gofer_api.runs import idempotency, starting
from gofer_api.runs.request import RunRequest, Short
from gofer_api.runs.search import RunSearch, Search
from gofer_api.wire import bad_inputs_as_400, in_utc_unless_said
from gofer_common import agent_runs
from gofer_common.contracts.agent import MappedError
from gofer_common.errors import InvalidError
from gofer_common.run_view import RunView
from gofer_common.tables import Run
from gofer_common.tables.runs import HAS_ERRORS

starting_router = APIRouter(prefix="/run", dependencies=NO_TEMPLATE)
router = APIRouter()


class AgentRunRequest(RunRequest):
    """What is set here replaces the agent's own setting, for this run."""

    workflow_id: Short = Field(validation_alias=AliasChoices("agent_id", "workflow_id"))
    parameters: dict[str, JsonValue] = Field({}, description="The inputs, by key.")
    ai_fallback: bool | None = None
    run_metadata: dict[Short, Short | None] = Field(
        {}, max_length=100, description="The caller's own notes, echoed in `run_request`."
    )

    @model_validator(mode="before")
    @classmethod
    def _one_id(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("agent_id") and data.get("workflow_id"):
            if data["agent_id"] != data["workflow_id"]:
                raise InvalidError("agent_id and workflow_id name different agents.")
            return data | {"workflow_id": None}
        return data


class AgentRunSummary(BaseModel):
    workflow_run_id: str
    workflow_id: str | None
    workflow_permanent_id: str | None
    workflow_title: str
    organization_id: str
    parent_workflow_run_id: str | None
    status: str
    failure_reason: str | None
    errors: list[MappedError]
    attempt: int
    retry_pending: bool
    rerun_of: str | None
    created_at: datetime
    modified_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


@starting_router.post("/agents", dependencies=idempotency.ONCE)
@starting_router.post("/workflows", include_in_schema=False, dependencies=idempotency.ONCE)
async def run_agent(
    body: AgentRunRequest,
    caller: Caller,
    context: AppContext,
    max_steps: starting.MaxSteps = None,
    parent: starting.Traceparent = "",
) -> RunView:
    """Queue a run of the agent's latest version. Bad inputs give 400, with a line for each."""
    overrides = body.model_dump(include={"ai_fallback", "ask_person"}, exclude_none=True)
    with bad_inputs_as_400():
        run = await agent_runs.prepare(
            context.platform,
            caller.org_id,
            body.workflow_id,
            body.parameters,
            overrides=overrides | body.code_settings,
            headed=body.headed,
            disable_cache=body.disable_cache,
        )
    run.request |= body.model_dump(mode="json", exclude_unset=True, exclude={"parameters"})
    run.title, run.webhook_url = body.title or run.title, body.webhook_url or run.webhook_url
    run.spec["max_steps"] = max_steps
    body.limit(run)
    await choosing.choose(context.platform, run, body)
    with starting.accepting(context, "api.run_agent", run, caller, parent):
        return await starting.queue(context, run)


async def _agent_runs(
    search: RunSearch,
    error_code: str = "",
    created_at_start: datetime | None = None,
    created_at_end: datetime | None = None,
) -> Search:
    search.where(Run.run_type == "workflow_run", col(Run.agent_id).is_not(None))
    if error_code:
        member = json.dumps({"error_code": error_code})[1:-1]
        has_it = cast(Run.errors, Text).contains(member, autoescape=True)
        search.where(text(HAS_ERRORS), has_it)
    if created_at_start:
        search.where(col(Run.created_at) >= in_utc_unless_said(created_at_start))
    if created_at_end:
        search.where(col(Run.created_at) < in_utc_unless_said(created_at_end))
    return search


AgentRuns = Annotated[Search, Depends(_agent_runs)]


@router.get("/runs")
async def list_agent_runs(search: AgentRuns) -> list[AgentRunSummary]:
    """Of every agent, newest first."""
    return [_summary(run) for run in await search.rows()]


@router.get("/{agent_id}/runs")
async def list_runs_of_agent(agent: OwnAgent, search: AgentRuns) -> list[AgentRunSummary]:
    """Newest first."""
    search.where(Run.agent_id == agent.id)
    return await list_agent_runs(search)


def _summary(run: Run) -> AgentRunSummary:
    return AgentRunSummary(
        workflow_run_id=run.id,
        workflow_id=run.agent_version_id,
        workflow_permanent_id=run.agent_id,
        workflow_title=run.title,
        organization_id=run.org_id,
        parent_workflow_run_id=run.parent_run_id,
        **run.model_dump(),
    )
