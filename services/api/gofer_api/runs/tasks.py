"""Starting a task: an agent with one block."""

import asyncio
import logging
from typing import Annotated

from fastapi import APIRouter, Header
from temporalio.service import RPCError

from gofer_api import artifacts, credentials
from gofer_api.auth import Caller
from gofer_api.context import AppContext, Context
from gofer_api.runs import webhooks
from gofer_api.runs.task_request import MAX_STEPS, RUN_TYPES, TaskRequest
from gofer_common import data_schema, run_view, temporal
from gofer_common.contracts.agent import AgentDefinition, TaskBlock
from gofer_common.errors import InvalidError
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.run_view import RunView
from gofer_common.tables import Run
from gofer_common.telemetry import traceparent

log = logging.getLogger(__name__)

_START_S = 3
_TITLE_CHARS = 120

router = APIRouter(tags=["runs"])


@router.post("/run/tasks")
async def run_task(
    body: TaskRequest,
    caller: Caller,
    context: AppContext,
    x_max_steps_override: Annotated[int | None, Header(ge=1, le=MAX_STEPS)] = None,
    parent: Annotated[str, Header(alias="traceparent")] = "",
) -> RunView:
    """Queue a task. Follow it on its event stream, by its webhook, or by reading the run."""
    platform, run_id = context.platform, new_id("tsk")
    with platform.telemetry.span("api.run_task", parent, run_id=run_id, org_id=caller.org_id):
        block = await _block(platform, caller.org_id, body, x_max_steps_override or body.max_steps)
        if body.webhook_url:
            await webhooks.check_receiver(platform, body.webhook_url)
        run = Run(
            id=run_id,
            org_id=caller.org_id,
            run_type=RUN_TYPES[body.engine],
            title=body.title or " ".join(body.prompt.split())[:_TITLE_CHARS],
            request=body.model_dump(mode="json", exclude_unset=True),
            definition=AgentDefinition(blocks=[block], headed=body.headed).model_dump(mode="json"),
            credential_ids=block.credential_ids,
            trusted_urls=body.written_urls,
            api_key_id=caller.id,
            webhook_url=body.webhook_url,
            traceparent=traceparent(),
        )
        await platform.db.add(run)
        await _start(context, run)
    return run_view.render(platform.settings, run)


async def _block(platform: Platform, org_id: str, body: TaskRequest, max_steps: int) -> TaskBlock:
    try:
        # In a thread, like all work that grows with the input: a large schema takes a second.
        schema = await asyncio.to_thread(data_schema.normalize, body.data_extraction_schema)
    except InvalidError as error:
        raise InvalidError(f"data_extraction_schema: {error}") from None
    credential_ids = list(dict.fromkeys(body.credential_ids))
    await credentials.require(platform.db, org_id, credential_ids)
    return TaskBlock(
        goal=body.prompt,
        url=body.url,
        data_schema=schema,
        error_code_mapping=body.error_code_mapping,
        max_steps=max_steps,
        model=body.model.model_name or None,
        credential_ids=credential_ids,
        file_ids=await artifacts.upload_ids(platform, org_id, body.files),
        disable_cache=body.disable_cache,
        ai_fallback=body.ai_fallback,
    )


async def _start(context: Context, run: Run) -> None:
    try:
        await asyncio.wait_for(temporal.start_run(context.temporal, run), _START_S)
    except (RPCError, TimeoutError) as error:
        log.warning("%s stays queued until the reconciler starts it: %r", run.id, error)
