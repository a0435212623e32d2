"""Driving a session step by step. It is done in a run, so a run's guards and record apply."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from fastapi import APIRouter
from pydantic import Field, ValidationError
from sqlalchemy import ColumnElement, and_
from sqlalchemy.exc import IntegrityError
from sqlmodel import col

from gofer_api import artifacts
from gofer_api.auth import Caller
from gofer_api.browsers import choosing
from gofer_api.browsers.sessions import OwnSession
from gofer_api.context import AppContext, Context
from gofer_api.credentials import granting
from gofer_api.runs import idempotency, one_block, starting, tasks
from gofer_api.runs.request import RunRequest, Short
from gofer_api.wire import Body
from gofer_common import browser_sessions, queueing
from gofer_common.bus import Request
from gofer_common.contracts import driving
from gofer_common.contracts.agent import Agent, AgentDefinition, RunSpec
from gofer_common.contracts.driving import ACTIONS, Sight
from gofer_common.db import owned
from gofer_common.errors import ConflictError, InvalidError, UnavailableError
from gofer_common.places import urls_in
from gofer_common.platform import Platform
from gofer_common.run_view import RunView
from gofer_common.tables import ApiKey, BrowserSession, Run, now

_PATIENCE_S = 30
_POLL_S = 0.02
_FLAGS = ("repeatable", "again")

router = APIRouter(prefix="/browser_sessions/{browser_session_id}")


class Terms(Body):
    goal: str = Field(
        "",
        max_length=10_000,
        description="Folded lists keep what it mentions. Sites that it names may be opened.",
    )
    credential_ids: list[Short] = Field([], max_length=20)
    files: list[Short] = Field([], max_length=100, description="`s3_uri` values of uploads.")


class Looking(Body, driving.Looking):
    pass


class Acting(Body):
    observation_id: Short = Field(description="Of the latest observation, whose refs these are.")
    actions: list[dict[str, Any]] = Field(
        min_length=1,
        max_length=driving.MAX_STEPS,
        description="Each has `do` and its fields, and may have `repeatable` and `again`:\n\n"
        + "\n".join(f"- `{each.__doc__}`" for each in ACTIONS.values()),
    )


@router.post("/drive", dependencies=idempotency.ONCE)
async def drive_session(
    session: OwnSession,
    caller: Caller,
    context: AppContext,
    body: Terms | None = None,
    parent: starting.Traceparent = "",
) -> RunView:
    """Say what `act` may use from now on. Without this, it has no credential and no file."""
    run = await _new_run(context.platform, session, body or Terms())
    await _release(context, session)
    with starting.accepting(context, "api.drive", run, caller, parent):
        return await starting.queue(context, run)


@router.delete("/drive", status_code=204)
async def release_session(session: OwnSession, context: AppContext) -> None:
    """End the driving run, and withdraw what it could use. The session stays open."""
    platform, deadline = context.platform, time.monotonic() + _PATIENCE_S
    released = await _release(context, session)
    if (run := await _latest(platform, session)) is None:
        return
    while released and not run.finished_at and time.monotonic() < deadline:
        await asyncio.sleep(_POLL_S)
        run = await platform.db.get(Run, run.org_id, run.id, "run")
    if run.finished_at:  # see `_follow_on`
        await platform.db.update(run, cancel_requested_at=now())
    else:
        await queueing.cancel(platform.db, context.temporal, run.org_id, col(Run.id) == run.id)


@router.post("/observe")
async def observe_session(
    session: OwnSession, caller: Caller, context: AppContext, body: Looking | None = None
) -> Sight:
    """The page as the model would see it."""
    await _take_wheel(context, session, caller)
    request = driving.Look(org_id=session.org_id, **dict(body or Looking()))
    return await context.platform.bus.call(driving.LOOK, request, session.id)


@router.post("/act")
async def act_in_session(
    session: OwnSession, body: Acting, caller: Caller, context: AppContext
) -> Sight:
    """Do these in order, until one fails, and observe. Sent twice, it is refused with 409."""
    steps = list(map(_step, body.actions))
    await _take_wheel(context, session, caller)
    request = driving.Steer(org_id=session.org_id, observation_id=body.observation_id, steps=steps)
    return await context.platform.bus.call(driving.STEER, request, session.id)


def _step(given: dict[str, Any]) -> driving.Step:
    fields = {name: value for name, value in given.items() if value is not None}
    flags = {name: fields.pop(name) for name in _FLAGS if name in fields}
    if (kind := ACTIONS.get(do := str(fields.get("do")))) is None:
        raise InvalidError(f'"do" must be one of {", ".join(ACTIONS)}; not {do[:50]!r}.')
    if unknown := fields.keys() - kind.model_fields.keys():
        raise InvalidError(f"{do} has no field {min(unknown)[:50]!r}. It is: {kind.__doc__}")
    if kind.needs_element and "ref" not in fields:
        raise InvalidError(f'{do} needs a "ref". It is: {kind.__doc__}')
    try:
        step = driving.Step.model_validate({"action": fields, **flags})
    except ValidationError as error:
        [fault, *_] = error.errors()
        place = fault["loc"][2 if fault["loc"][0] == "action" else 0 :][:1]
        where = " ".join(map(str, [do, *place]))
        raise InvalidError(f"{where}: {fault['msg']}. It is: {kind.__doc__}") from None
    step.action.ref = step.action.ref and step.action.ref.strip("[]")
    return step


async def _new_run(platform: Platform, session: BrowserSession, terms: Terms) -> Run:
    browser_sessions.require_open(session)
    logins = await granting.as_logins(platform.db, session.org_id, terms.credential_ids)
    block = {"block_type": driving.BLOCK, "label": driving.BLOCK, "goal": terms.goal}
    agent = Agent(
        title=tasks.title_of(f"Driven step by step: {terms.goal or session.id}"),
        workflow_definition=AgentDefinition(
            parameters=[*logins], blocks=[block | {"parameter_keys": [each.key for each in logins]}]
        ),
        max_elapsed_time_minutes=browser_sessions.MAX_TOTAL_MINUTES,
    )
    file_ids = await artifacts.upload_ids(platform, session.org_id, terms.files)
    spec = RunSpec(agent=agent, is_task=True, file_ids=file_ids, disable_cache=True)
    run = one_block.new_run(
        session.org_id,
        spec,
        terms.model_dump(),
        credential_ids=[each.credential_id for each in logins],
        trusted_urls=urls_in(terms.goal),
    )
    await choosing.choose(platform, run, RunRequest(browser_session_id=session.id))
    return run


def _drives(session: BrowserSession) -> ColumnElement[bool]:
    return and_(
        col(Run.created_at) >= session.created_at,
        col(Run.browser_session_id) == session.id,
        col(Run.request)["workflow_id"].as_string() == driving.BLOCK,
    )


async def _latest(platform: Platform, session: BrowserSession) -> Run | None:
    driven = owned(Run, session.org_id).where(_drives(session))
    return await platform.db.first(driven.order_by(col(Run.created_at).desc()))


async def _release(context: Context, session: BrowserSession) -> bool:
    platform, released = context.platform, False
    with suppress(UnavailableError):
        await platform.bus.call(driving.RELEASE, Request(org_id=session.org_id), session.id)
        released = True
    # One that has yet to take the wheel would do so later, on the terms that are being withdrawn.
    coming = col(Run.started_at).is_(None) if released else col(Run.status) != "paused"
    await queueing.cancel(platform.db, context.temporal, session.org_id, _drives(session) & coming)
    return released


async def _take_wheel(context: Context, session: BrowserSession, caller: ApiKey) -> None:
    """Returns once a run answers for the session. One that lapsed is followed by its like."""
    platform, deadline, awaited = context.platform, time.monotonic() + _PATIENCE_S, None
    browser_sessions.require_open(session)
    while True:
        with suppress(UnavailableError, ConflictError):
            await platform.bus.call(driving.READY, Request(org_id=session.org_id), session.id)
            return
        run = await _latest(platform, session)
        if run and run.finished_at and run.id == awaited and run.status != "completed":
            raise ConflictError(f"Run {run.id} ended as {run.status}: {run.failure_reason}")
        if run is None or run.finished_at:
            run = await _follow_on(context, session, caller, run)
        elif run.status == "paused":
            raise ConflictError(f"Run {run.id} has a question about its last action. Answer it.")
        awaited = run.id
        if time.monotonic() > deadline:
            raise ConflictError(f"Run {run.id}, which drives this session, still waits its turn.")
        await asyncio.sleep(_POLL_S)


async def _follow_on(
    context: Context, session: BrowserSession, caller: ApiKey, last: Run | None
) -> Run:
    platform, terms = context.platform, Terms()
    busy = owned(Run, session.org_id).where(
        Run.browser_session_id == session.id,
        col(Run.finished_at).is_(None),
        col(Run.request)["workflow_id"].as_string().is_distinct_from(driving.BLOCK),
    )
    if other := await platform.db.first(busy):
        raise ConflictError(f"Run {other.id} is using this session. Wait for it, or cancel it.")
    if last and not last.cancel_requested_at:  # it lapsed, and nobody has withdrawn its terms
        terms = Terms(**{name: last.request[name] for name in Terms.model_fields})
    run = await _new_run(platform, session, terms)
    # Of several requests at once, one writes the run.
    run.idempotency_key = f"\t{last.id if last else session.id}"  # no header can hold a tab
    with suppress(IntegrityError), starting.accepting(context, "api.drive", run, caller, ""):
        await starting.queue(context, run)
    return run
