"""Browser sessions: browsers that stay open between runs."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field
from sqlmodel import col, update

from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_api.runs.access import OwnRun
from gofer_api.runs.request import Short
from gofer_api.wire import Body, LongPage, web_address
from gofer_common import browser_sessions, browser_setup, links
from gofer_common.browser_sessions import (
    DEFAULT_MINUTES,
    MAX_MINUTES,
    MAX_TOTAL_MINUTES,
    MIN_MINUTES,
)
from gofer_common.contracts import browser
from gofer_common.contracts.browser_options import BrowserOptions, ProxyLocation
from gofer_common.db import owned
from gofer_common.errors import ConflictError, InvalidError, NotFoundError, UnavailableError
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.quotas import IS_KEPT
from gofer_common.settings import Settings
from gofer_common.tables import BrowserSession, now

_LINK = timedelta(hours=1)
_MINUTE = timedelta(minutes=1)

router = APIRouter()


class NewSession(Body):
    unsupported = {
        "browser_type": ("chromium",),
        "extensions": (),
        "proxy_session_id": (),
    }

    timeout: int = Field(DEFAULT_MINUTES, ge=MIN_MINUTES, le=MAX_MINUTES, description="Minutes.")
    url: str | None = None
    browser_profile_id: Short | None = None
    generate_browser_profile: bool = Field(
        False, description="Keep its state when it ends, so that a profile can be made of it then."
    )
    proxy_location: ProxyLocation = None


class Change(Body):
    generate_browser_profile: bool


class Extension(Body):
    additional_minutes: int = Field(ge=1, le=MAX_TOTAL_MINUTES)


class SessionView(BaseModel):
    browser_session_id: str
    organization_id: str
    status: str  # "running", "completed", "timeout" or "failed"
    runnable_type: str | None
    runnable_id: str | None  # the run that is using it
    timeout: int  # minutes, from its start
    browser_address: str | None  # for CDP clients, with the header x-api-key
    app_url: str | None  # the live view
    browser_profile_id: str | None
    generate_browser_profile: bool
    proxy_location: ProxyLocation
    started_at: datetime
    expires_at: datetime
    completed_at: datetime | None
    created_at: datetime
    modified_at: datetime


class LiveView(BaseModel):
    browser_session_id: str
    url: str
    expires_at: datetime


async def _own_session(
    browser_session_id: str, caller: Caller, platform: AppPlatform
) -> BrowserSession:
    query = owned(BrowserSession, caller.org_id).where(BrowserSession.id == browser_session_id)
    if session := await platform.db.first(query.where(IS_KEPT)):
        return session
    raise NotFoundError(f"There is no browser session {browser_session_id}.")


OwnSession = Annotated[BrowserSession, Depends(_own_session)]


@router.post("/browser_sessions")
async def create_browser_session(
    caller: Caller, platform: AppPlatform, body: NewSession | None = None
) -> SessionView:
    """Answers once the browser is open."""
    body = body or NewSession()
    options = BrowserOptions(
        browser_profile_id=body.browser_profile_id, proxy_location=body.proxy_location
    )
    await browser_setup.check(platform, caller.org_id, options)
    request = browser.OpenSession(
        org_id=caller.org_id,
        session_id=new_id("pbs"),
        options=options,
        minutes=body.timeout,
        url=web_address(body.url, "url") if body.url else None,
        saves_state=body.generate_browser_profile,
    )
    try:
        await browser_sessions.open_kept(platform, request)
    except UnavailableError as error:
        raise UnavailableError(
            f"No session was opened; every browser may be busy. {error}"
        ) from None
    return _view(platform.settings, await _own_session(request.session_id, caller, platform))


@router.get("/browser_sessions")
async def list_browser_sessions(
    caller: Caller, platform: AppPlatform, page: LongPage, include_ended: bool = False
) -> list[SessionView]:
    """The open ones, newest first."""
    every = owned(BrowserSession, caller.org_id).order_by(col(BrowserSession.created_at).desc())
    query = every if include_ended else browser_sessions.living(caller.org_id)
    return [
        _view(platform.settings, s) for s in await platform.db.all(page.of(query.where(IS_KEPT)))
    ]


@router.get("/browser_sessions/{browser_session_id}")
async def get_browser_session(session: OwnSession, platform: AppPlatform) -> SessionView:
    return _view(platform.settings, session)


@router.patch("/browser_sessions/{browser_session_id}")
async def update_browser_session(
    session: OwnSession, body: Change, platform: AppPlatform
) -> SessionView:
    browser_sessions.require_open(session)
    session.saves_state = body.generate_browser_profile
    await platform.db.update(session, saves_state=session.saves_state)
    return _view(platform.settings, session)


@router.post("/browser_sessions/{browser_session_id}/extend")
async def extend_browser_session(
    session: OwnSession, body: Extension, platform: AppPlatform
) -> SessionView:
    async with platform.db.transaction() as transaction:
        session = await transaction.get_one(BrowserSession, session.id, with_for_update=True)
        browser_sessions.require_open(session)
        assert session.expires_at
        if session.expires_at < now():
            raise ConflictError(f"The browser session {session.id} has run out of time.")
        left = MAX_TOTAL_MINUTES - _minutes(session)
        if body.additional_minutes > left:
            raise InvalidError(
                f"A session lasts at most {MAX_TOTAL_MINUTES} minutes in all, "
                f"so this one can be extended by {left} more."
            )
        session.expires_at += body.additional_minutes * _MINUTE
    return _view(platform.settings, session)


@router.post("/browser_sessions/{browser_session_id}/close")
async def close_browser_session(
    session: OwnSession, caller: Caller, platform: AppPlatform
) -> SessionView:
    """A run that is using it fails. Closing twice changes nothing."""
    await end(platform, session)
    return _view(platform.settings, await _own_session(session.id, caller, platform))


@router.get("/runs/{run_id}/live")
async def get_live_views(run: OwnRun, platform: AppPlatform) -> list[LiveView]:
    """A link for each browser that the run has open now. It opens with no key, for an hour."""
    expires = now() + _LINK
    return [
        LiveView(
            browser_session_id=each.id,
            url=links.live_url(platform.settings, each, expires),
            expires_at=expires,
        )
        for each in await platform.db.all(browser_sessions.of_run(run))
    ]


async def end(platform: Platform, session: BrowserSession) -> None:
    if browser_sessions.status(session) != "running":
        return
    with suppress(UnavailableError):
        request = browser.CloseSession(org_id=session.org_id, session_id=session.id)
        await platform.bus.call(browser.END, request, session.worker_id)
    # If its worker didn't hear, it closes the browser on seeing this.
    still_open = col(BrowserSession.id) == session.id, col(BrowserSession.closed_at).is_(None)
    await platform.db.execute(update(BrowserSession).where(*still_open).values(closed_at=now()))


def _minutes(session: BrowserSession) -> int:
    assert session.expires_at
    return round((session.expires_at - session.created_at) / _MINUTE)


def _view(settings: Settings, session: BrowserSession) -> SessionView:
    assert session.expires_at
    status = browser_sessions.status(session)
    is_open = status == "running"
    run_id = session.run_id if is_open else None
    ended = None if is_open else session.closed_at or min(session.lease_until, session.expires_at)
    cdp = links.public_url(settings, f"/v1/browser_sessions/{session.id}/cdp")
    return SessionView(
        browser_session_id=session.id,
        organization_id=session.org_id,
        status=status,
        runnable_type=run_id and ("workflow_run" if run_id.startswith("wr_") else "task"),
        runnable_id=run_id,
        timeout=_minutes(session),
        browser_address=f"ws{cdp.removeprefix('http')}"
        if is_open and session.open_to_cdp
        else None,
        app_url=links.live_url(settings, session, session.expires_at) if is_open else None,
        browser_profile_id=session.profile_id,
        generate_browser_profile=session.saves_state,
        proxy_location=session.proxy_location,
        started_at=session.created_at,
        expires_at=session.expires_at,
        completed_at=ended,
        created_at=session.created_at,
        modified_at=ended or session.created_at,
    )
