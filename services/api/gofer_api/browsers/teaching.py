"""Teaching by showing: saving what a person does in a session's live view as a routine."""

from urllib.parse import urlsplit

from fastapi import APIRouter
from pydantic import BaseModel, Field

from gofer_api.auth import Caller
from gofer_api.browsers.sessions import OwnSession
from gofer_api.context import AppPlatform
from gofer_api.credentials.routes import CredentialRequest, create_credential
from gofer_api.routines import in_words
from gofer_api.routines.routes import RoutineSummary, summary
from gofer_api.runs.task_request import MAX_PROMPT_CHARS
from gofer_api.wire import Body
from gofer_common import browser_sessions, routines
from gofer_common.contracts import teaching

router = APIRouter(prefix="/browser_sessions/{browser_session_id}/teaching")


class Start(Body):
    goal: str = Field(min_length=1, max_length=MAX_PROMPT_CHARS, description="A task's prompt.")
    credential_key: str = Field(
        "login",
        pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,99}$",
        description="For a block: its parameter for the first password. The next has a 2 added.",
    )


class Save(Body):
    evidence: str | None = Field(None, max_length=500, description="Text that proves success.")


class Taught(BaseModel):
    """A task with the routine's `goal` and `url`, and these credentials, replays it."""

    routine: RoutineSummary
    credential_ids: list[str]
    steps: list[str]


@router.post("", status_code=204)
async def start_teaching(session: OwnSession, body: Start, platform: AppPlatform) -> None:
    """Record from now on, and from the page that is open."""
    browser_sessions.require_open(session)
    request = teaching.StartTeaching(org_id=session.org_id, session_id=session.id, **dict(body))
    await platform.bus.call(teaching.START, request, session.worker_id)


@router.delete("", status_code=204)
async def end_teaching(session: OwnSession, platform: AppPlatform) -> None:
    """Stop recording, and forget what was shown."""
    browser_sessions.require_open(session)
    request = teaching.EndTeaching(org_id=session.org_id, session_id=session.id)
    await platform.bus.call(teaching.END, request, session.worker_id)


@router.post("/save")
async def save_teaching(
    session: OwnSession, body: Save, caller: Caller, platform: AppPlatform
) -> Taught:
    """Each password that was typed becomes a credential, for the origin that it was typed on."""
    browser_sessions.require_open(session)
    request = teaching.SaveTeaching(
        org_id=session.org_id, session_id=session.id, evidence=body.evidence
    )
    shown = await platform.bus.call(teaching.SAVE, request, session.worker_id)
    credential_ids = []
    for login in shown.logins:
        username = login.username or "(none)"
        new = CredentialRequest.model_validate(
            {
                "name": f"{username[:100]} at {urlsplit(login.origin).netloc[:90]}",
                "credential_type": "password",
                "credential": {"username": username, "password": login.password},
                "origins": [login.origin],
            }
        )
        credential_ids.append((await create_credential(new, caller, platform)).credential_id)
    saved = await routines.save(platform.db, caller.org_id, shown.routine, None)
    steps = in_words.lines(shown.routine)
    return Taught(routine=summary(saved), credential_ids=credential_ids, steps=steps)
