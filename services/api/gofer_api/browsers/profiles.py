"""Browser profiles: saved cookies and storage, which are never readable through the API."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel, StringConstraints
from sqlmodel import col, update

from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_api.runs.request import Short
from gofer_api.wire import Body, Page, holding
from gofer_common import browser_sessions, profiles
from gofer_common.browser_state import State, States, last_key
from gofer_common.contracts import browser
from gofer_common.db import lock, owned
from gofer_common.errors import ConflictError, InvalidError, SessionLostError, UnavailableError
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.tables import BrowserProfile, BrowserSession, Run, now

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]

router = APIRouter(prefix="/browser_profiles")


class Change(Body):
    unsupported = {
        "proxy_location": ("NONE", "RESIDENTIAL"),
        "proxy_session_id": (),
        "rotate_proxy_session_id": (),
    }

    name: Name | None = None
    description: Short | None = None


class NewProfile(Change):
    name: Name
    browser_session_id: Short | None = None
    workflow_run_id: Short | None = None  # a task's id too


class ProfileView(BaseModel):
    browser_profile_id: str
    organization_id: str
    name: str
    description: str | None
    is_managed: bool  # an agent keeps it for itself
    workflow_permanent_id: str | None
    browser_profile_key_digest: str | None
    saved_at: datetime | None
    created_at: datetime
    modified_at: datetime


async def _own_profile(profile_id: str, caller: Caller, platform: AppPlatform) -> BrowserProfile:
    return await platform.db.get(BrowserProfile, caller.org_id, profile_id, "browser profile")


OwnProfile = Annotated[BrowserProfile, Depends(_own_profile)]


@router.post("")
async def create_browser_profile(
    body: NewProfile, caller: Caller, platform: AppPlatform
) -> ProfileView:
    """From a session, or from a run that is over."""
    org_id = caller.org_id
    if bool(body.browser_session_id) == bool(body.workflow_run_id):
        raise InvalidError("Give one of browser_session_id and workflow_run_id.")
    profile = BrowserProfile(
        id=new_id("bp"), org_id=org_id, name=body.name, description=body.description
    )
    if body.browser_session_id:
        state = await _of_session(platform, profile, body.browser_session_id)
    else:
        state = await _of_run(platform, org_id, body.workflow_run_id or "")
    await profiles.fill(platform, profile, state)
    try:
        await _store(platform, profile, is_new=True)
    except ConflictError:
        await profiles.remove(platform, profile)
        raise
    return _view(profile)


@router.get("")
async def list_browser_profiles(
    caller: Caller,
    platform: AppPlatform,
    page: Page,
    search_key: str = "",
    managed: bool | None = None,
    include_deleted: Annotated[bool, Query(description="Refused if true.")] = False,
) -> list[ProfileView]:
    """Newest first."""
    if include_deleted:
        raise InvalidError("include_deleted is not supported: a deleted profile is erased.")
    query = owned(BrowserProfile, caller.org_id).order_by(col(BrowserProfile.id).desc())
    query = query.where(holding(search_key, BrowserProfile.name, BrowserProfile.description))
    if managed is not None:
        query = query.where(col(BrowserProfile.agent_id).is_not(None) == managed)
    return [_view(profile) for profile in await platform.db.all(page.of(query))]


@router.get("/{profile_id}")
async def get_browser_profile(profile: OwnProfile) -> ProfileView:
    return _view(profile)


@router.patch("/{profile_id}")
async def update_browser_profile(
    profile: OwnProfile, body: Change, platform: AppPlatform
) -> ProfileView:
    profile.sqlmodel_update(body.model_dump(exclude_unset=True) | {"modified_at": now()})
    await _store(platform, profile, is_new=False)
    return _view(profile)


@router.delete("/{profile_id}", status_code=204)
async def delete_browser_profile(profile: OwnProfile, platform: AppPlatform) -> None:
    await profiles.remove(platform, profile)


async def _store(platform: Platform, profile: BrowserProfile, is_new: bool) -> None:
    """A name picks out one profile, among those that people made."""
    namesakes = owned(BrowserProfile, profile.org_id).where(
        BrowserProfile.name == profile.name,
        BrowserProfile.id != profile.id,
        col(BrowserProfile.agent_id).is_(None),
    )
    async with platform.db.transaction() as session:
        await lock(session, f"profiles/{profile.org_id}")
        if not profile.agent_id and (await session.exec(namesakes)).first():
            raise ConflictError(f"There is already a profile named {profile.name!r}.")
        if is_new:
            session.add(profile)
        else:
            change = profile.model_dump(include={"name", "description", "modified_at"})
            await session.exec(
                update(BrowserProfile).where(col(BrowserProfile.id) == profile.id).values(change)
            )


async def _of_session(platform: Platform, profile: BrowserProfile, session_id: str) -> State:
    org_id = profile.org_id
    session = await platform.db.get(BrowserSession, org_id, session_id, "browser session")
    key = last_key(org_id, session.id)
    if browser_sessions.status(session) == "running":
        with suppress(SessionLostError):  # it has just ended
            now_key = profiles.state_key(org_id, profile.id)
            request = browser.SaveState(org_id=org_id, session_id=session.id, key=now_key)
            await platform.bus.call(browser.SAVE, request, session.worker_id)
            key = now_key
    if state := await States(platform, org_id).read(key):
        return state
    raise ConflictError(
        f"The browser session {session.id} has ended, and its state is gone. Save a profile while "
        "a session is open, or open it with generate_browser_profile."
    )


async def _of_run(platform: Platform, org_id: str, run_id: str) -> State:
    run = await platform.db.get(Run, org_id, run_id, "run")
    if not run.finished_at:
        raise ConflictError(f"Run {run.id} is {run.status}. Wait for its end.")
    closing = browser_sessions.of_run(run).where(col(BrowserSession.expires_at).is_(None))
    for session in await platform.db.all(closing):  # it stores its state on the way out
        with suppress(UnavailableError):
            request = browser.CloseSession(org_id=org_id, session_id=session.id)
            await platform.bus.call(browser.END, request, session.worker_id)
    if state := await States(platform, org_id).read(last_key(org_id, run.id)):
        return state
    raise ConflictError(
        f"Run {run.id} left no browser state: it had no browser of its own, or lost it."
    )


def _view(profile: BrowserProfile) -> ProfileView:
    return ProfileView(
        browser_profile_id=profile.id,
        organization_id=profile.org_id,
        is_managed=profile.agent_id is not None,
        workflow_permanent_id=profile.agent_id,
        browser_profile_key_digest=profile.agent_key,
        **profile.model_dump(),
    )
