"""Making an agent forget the browser state that it keeps."""

from fastapi import APIRouter
from sqlmodel import col, select

from gofer_api.agents.access import OwnAgent
from gofer_api.browsers import sessions
from gofer_api.context import AppPlatform
from gofer_common import browser_sessions, profiles
from gofer_common.db import owned
from gofer_common.errors import ConflictError
from gofer_common.tables import BrowserProfile, BrowserSession, Run

router = APIRouter()


@router.post("/{agent_id}/browser_session/reset_profile", status_code=204)
async def reset_agent_profile(agent: OwnAgent, platform: AppPlatform) -> None:
    """Deletes the agent's own profiles, and closes the sessions that it reuses."""
    used = select(Run.browser_key).where(Run.org_id == agent.org_id, Run.agent_id == agent.id)
    kept = browser_sessions.living(agent.org_id).where(col(BrowserSession.reuse_key).in_(used))
    reused = await platform.db.all(kept)
    if busy := next((session.run_id for session in reused if session.run_id), None):
        raise ConflictError(f"Run {busy} is using the agent's browser. Wait for it, or cancel it.")
    for session in reused:
        await sessions.end(platform, session)
    own = owned(BrowserProfile, agent.org_id).where(BrowserProfile.agent_id == agent.id)
    for profile in await platform.db.all(own):
        await profiles.remove(platform, profile)
