"""Starting a task: an agent with one block."""

import asyncio

from fastapi import APIRouter
from pydantic import JsonValue

from gofer_api import artifacts
from gofer_api.auth import Caller
from gofer_api.browsers import choosing
from gofer_api.context import AppContext
from gofer_api.credentials import granting
from gofer_api.runs import idempotency, publishing, starting
from gofer_api.runs.task_request import RUN_TYPES, TaskRequest
from gofer_common import data_schema
from gofer_common.contracts.agent import (
    Agent,
    AgentDefinition,
    ModelChoice,
    RunSpec,
)
from gofer_common.errors import InvalidError
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.run_view import RunView
from gofer_common.tables import Run

_TITLE_CHARS = 120

router = APIRouter(tags=["runs"])


@router.post("/run/tasks", dependencies=idempotency.ONCE)
async def run_task(
    body: TaskRequest,
    caller: Caller,
    context: AppContext,
    x_max_steps_override: starting.MaxSteps = None,
    parent: starting.Traceparent = "",
) -> RunView:
    """Queue a task. Follow it on its event stream, by its webhook, or by reading the run."""
    max_steps = x_max_steps_override or body.max_steps
    spec = await _spec(context.platform, caller.org_id, body, max_steps)
    run = Run(
        id=new_id("tsk_v2" if body.engine == "skyvern-2.0" else "tsk"),
        org_id=caller.org_id,
        run_type=RUN_TYPES[body.engine],
        title=spec.agent.title,
        request=body.model_dump(mode="json", exclude_unset=True),
        spec=spec.model_dump(mode="json"),
        credential_ids=list(dict.fromkeys(body.credential_ids)),
        trusted_urls=body.written_urls,
        webhook_url=body.webhook_url,
    )
    body.limit(run)
    await choosing.choose(context.platform, run, body)
    async with publishing.if_asked(context.platform, caller, run, body):
        with starting.accepting(context, "api.run_task", run, caller, parent):
            return await starting.queue(context, run)


async def _spec(platform: Platform, org_id: str, body: TaskRequest, max_steps: int) -> RunSpec:
    schema = await checked_schema(body.data_extraction_schema, "data_extraction_schema")
    logins = await granting.as_logins(platform.db, org_id, body.credential_ids)
    block = {
        "block_type": "task",
        "label": "task",
        "navigation_goal": body.prompt,
        "url": body.url,
        "engine": body.engine,
        "engine_pinned": True,
        "data_schema": schema,
        "error_code_mapping": body.error_code_mapping,
        "max_steps_per_run": max_steps,
        "parameter_keys": [login.key for login in logins],
    }
    agent = Agent(
        title=body.title or title_of(body.prompt),
        workflow_definition=AgentDefinition(parameters=[*logins], blocks=[block]),
        model=ModelChoice(model_name=body.model.model_name or None),
        ai_fallback=body.ai_fallback,
        ask_person=body.ask_person,
        **body.code_settings,
    )
    return RunSpec(
        agent=agent,
        is_task=True,
        file_ids=await artifacts.upload_ids(platform, org_id, body.files),
        tab=body.tab,
        headed=body.headed,
        disable_cache=body.disable_cache,
    )


async def checked_schema(given: JsonValue, field: str) -> JsonValue:
    try:
        # In a thread, like all work that grows with the input: a large schema takes a second.
        return await asyncio.to_thread(data_schema.normalize, given)
    except InvalidError as error:
        raise InvalidError(f"{field}: {error}") from None


def title_of(prompt: str) -> str:
    line = " ".join(prompt.split())
    return line if len(line) <= _TITLE_CHARS else f"{line[: _TITLE_CHARS - 1].rstrip()}…"
