"""Each action is a run of one block, and the reply waits for its end."""

import asyncio
import re
from contextlib import suppress

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from nats.aio.msg import Msg
from pydantic import JsonValue
from sqlmodel import col

from gofer_api.auth import Caller
from gofer_api.browsers import choosing
from gofer_api.context import AppContext, Context
from gofer_api.page_actions.shapes import ActionFailure, ActionReply, ActionRequest, OnElement
from gofer_api.runs import idempotency, one_block, starting, tasks
from gofer_api.wire import RawJson
from gofer_common import events, links, packing, queueing
from gofer_common.contracts.agent import (
    Agent,
    AgentDefinition,
    InputParameter,
    ModelChoice,
    RunSpec,
)
from gofer_common.contracts.browser_options import OpenTab, cdp_origin
from gofer_common.errors import BudgetError, InvalidError, RefusedError, UnavailableError
from gofer_common.places import origin, urls_in
from gofer_common.platform import Platform
from gofer_common.tables import Run

_BLOCK = "page_action"
_IDLE_S = 2  # then PostgreSQL is asked, in case the last event was lost
_SESSION_ADDRESS = re.compile(r"/v1/browser_sessions/(\w+)/cdp$")

router = APIRouter(prefix="/sdk", tags=["page actions"])


@router.post("/run_action", response_model=ActionReply, responses={400: {"model": ActionFailure}})
async def run_action(
    body: ActionRequest,
    request: Request,
    caller: Caller,
    context: AppContext,
    parent: starting.Traceparent = "",
    key: idempotency.Key = None,
) -> Response:
    """Do one thing on an open page.

    If the caller stops waiting the action is canceled, unless it has an Idempotency-Key.
    """
    platform = context.platform
    try:
        async with idempotency.once(request, platform, caller.org_id, key):
            run = await _run(platform, caller.org_id, body)
            with starting.accepting(context, "api.run_action", run, caller, parent):
                await starting.queue(context, run)
    except idempotency.RepeatedError as repeat:
        run = repeat.run
    if not (run := await _to_its_end(context, run, request)).finished_at:
        if key:
            raise UnavailableError("The api is stopping. Send the same request again.")
        await queueing.cancel(platform.db, context.temporal, run.org_id, col(Run.id) == run.id)
        raise RefusedError(f"Run {run.id} was canceled, as the api is stopping.")
    if run.status != "completed":
        reason = f"{run.failure_reason} (run {run.id})"
        failure = ActionFailure(detail=reason, run_id=run.id, **run.model_dump())
        # Never a status that clients retry: the action may have been done in part.
        status = BudgetError.http_status if run.failure_category == BudgetError.category else 400
        return JSONResponse(failure.model_dump(), status)
    reply = ActionReply(
        workflow_run_id=run.parent_run_id or run.id,
        run_id=run.id,
        result=_echo(body) or await packing.unpack(platform.store, run.output),
    )
    return RawJson(reply.model_dump_json())


async def _run(platform: Platform, org_id: str, body: ActionRequest) -> Run:
    action, fields = body.action, body.action.block_fields
    fields["data_schema"] = await tasks.checked_schema(fields.get("data_schema"), "The schema")
    inputs = {key: value for key, value in action.inputs.items() if value is not None}
    parameters = [
        InputParameter(key=key, workflow_parameter_type="file_url" if key == "file" else "json")
        for key in inputs
    ]
    block = {"block_type": _BLOCK, "label": _BLOCK, "type": action.type, **fields}
    agent = Agent(
        title=body.title
        or tasks.title_of(f"{action.type.removeprefix('ai_')}: {fields['prompt']}"),
        workflow_definition=AgentDefinition(
            parameters=[*parameters], blocks=[block | {"parameter_keys": list(inputs)}]
        ),
        model=ModelChoice(model_name=action.model.model_name or None),
        ai_fallback=body.ai_fallback,
        ask_person=body.ask_person,
        **body.code_settings,
    )
    spec = RunSpec(
        agent=agent,
        inputs=inputs,
        is_task=True,
        is_page_action=True,
        tab=OpenTab(url=body.url, target_id=body.target_id),
        headed=body.headed,
        disable_cache=body.disable_cache,
    )
    run = one_block.new_run(
        org_id,
        spec,
        body.model_dump(mode="json", exclude_unset=True),
        trusted_urls=list(filter(None, [origin(body.url), *urls_in(fields["prompt"])])),
        webhook_url=body.webhook_url,
    )
    # `choosing` echoes those that are used, once their secrets are sealed.
    for name in ("browser_address", "cdp_connect_headers", "extra_http_headers"):
        run.request.pop(name, None)
    if body.workflow_run_id:
        first = await platform.db.get(Run, org_id, body.workflow_run_id, "run")
        if not first.spec.get("is_page_action"):
            raise InvalidError(f"workflow_run_id: {first.id} is not the run of a page action.")
        run.parent_run_id = first.parent_run_id or first.id
    body.limit(run)
    if action.type != "prompt":
        _prefer_session(platform, body)
        await choosing.choose(platform, run, body)
    return run


def _prefer_session(platform: Platform, body: ActionRequest) -> None:
    """A client that is attached to one of Gofer's sessions may name it by its address."""
    address = body.browser_address or ""
    found = _SESSION_ADDRESS.search(address)
    is_own = cdp_origin(address) == origin(links.public_url(platform.settings, "/"))
    if found and is_own and body.browser_session_id in (None, found[1]):
        body.browser_session_id, body.browser_address, body.cdp_connect_headers = found[1], None, {}


def _echo(body: ActionRequest) -> JsonValue:
    """An action on an element has no output. Skyvern's clients expect back what they gave."""
    if not isinstance(body.action, OnElement):
        return None
    given = dict(body.action)
    return given.get("value", given.get("file_url", given["selector"]))  # type: ignore[no-any-return]


async def _to_its_end(context: Context, run: Run, request: Request) -> Run:
    """The run once it is over, or as it is when the client or this api goes away."""
    platform, news = context.platform, asyncio.Event()

    async def on_event(message: Msg) -> None:
        if events.Event.model_validate_json(message.data).type == "status":
            news.set()

    subject = events.subject(run.org_id, run.id)
    subscription = await platform.bus.connection.subscribe(subject, cb=on_event)
    # The body has been read, so the next message is that the client has gone.
    endings = [asyncio.ensure_future(each) for each in (request.receive(), context.closing.wait())]
    for ending in endings:
        ending.add_done_callback(lambda _: news.set())
    try:
        while True:
            news.clear()
            run = await platform.db.get(Run, run.org_id, run.id, "run")
            if run.finished_at or any(ending.done() for ending in endings):
                return run
            with suppress(TimeoutError):
                await asyncio.wait_for(news.wait(), _IDLE_S)
    finally:
        for ending in endings:
            ending.cancel()
        await subscription.unsubscribe()
