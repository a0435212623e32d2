"""The profile that an agent keeps for itself, with `persist_browser_session`."""

import hashlib
import json

from sqlalchemy.dialects.postgresql import insert
from sqlmodel import col
from sqlmodel.ext.asyncio.session import AsyncSession

from gofer_common import profiles
from gofer_common.browser_state import States, last_key
from gofer_common.contracts.agent import CredentialParameter, InputParameter, RunSpec
from gofer_common.db import owned
from gofer_common.errors import InvalidError
from gofer_common.events import Event
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.tables import BrowserProfile, Run
from gofer_orchestrator import templates


def account_key(spec: RunSpec) -> str:
    """Runs with different keys or logins never share a browser's state. Raises InvalidError."""
    parameters = spec.agent.workflow_definition.parameters
    logins = [p.credential_id for p in parameters if isinstance(p, CredentialParameter)]
    given = [
        spec.inputs.get(p.key)
        for p in parameters
        if isinstance(p, InputParameter) and p.workflow_parameter_type == "credential_id"
    ]
    try:
        key = templates.render(spec.agent.browser_profile_key or "", spec.inputs)
    except InvalidError as error:
        raise InvalidError(f"browser_profile_key: {error}") from None
    return hashlib.sha256(json.dumps([key, logins, given]).encode()).hexdigest()[:32]


async def assign(session: AsyncSession, run: Run, spec: RunSpec, key: str) -> str:
    """The profile of the run's agent and key, which starts empty."""
    new = BrowserProfile(
        id=new_id("bp"),
        org_id=run.org_id,
        name=spec.agent.title,
        agent_id=run.agent_id,
        agent_key=key,
    )
    found = await session.exec(
        insert(BrowserProfile)
        .values(new.model_dump())
        .on_conflict_do_update(
            index_elements=["org_id", "agent_id", "agent_key"], set_={"agent_key": key}
        )
        .returning(col(BrowserProfile.id))
    )
    return str(found.scalar_one())


async def to_start_from(platform: Platform, run: Run, spec: RunSpec) -> str | None:
    """The agent's own once that holds something, and else the one that was named."""
    agent = spec.agent
    if agent.persist_browser_session or agent.reuse_browser_session:
        account_key(spec)  # a key that doesn't render fails the run here
    if agent.persist_browser_session:
        own = owned(BrowserProfile, run.org_id).where(BrowserProfile.id == run.browser_profile_id)
        if await platform.db.first(own.where(col(BrowserProfile.saved_at).is_not(None))):
            return run.browser_profile_id
    if named := agent.browser_profile_id:
        await platform.db.get(BrowserProfile, run.org_id, named, "browser profile")
    return named


async def save(platform: Platform, run: Run, spec: RunSpec) -> None:
    """After a run that completed."""
    if not (spec.agent.persist_browser_session and run.started_at):
        return
    state = await States(platform, run.org_id).read(last_key(run.org_id, run.id))
    if state is None:
        return
    async with platform.db.transaction() as session:
        own = owned(BrowserProfile, run.org_id).where(BrowserProfile.id == run.browser_profile_id)
        profile = (await session.exec(own.with_for_update())).first()
        if profile is None:  # it was reset meanwhile
            return
        # What another run saved meanwhile is newer, unless this one signed in for itself.
        is_behind = profile.saved_at and profile.saved_at > run.started_at and not state.signed_in
        if state.signed_out and profile.saved_at:
            text = "The run seems to have ended signed out, so its profile was left as it was."
            await platform.announce(run.org_id, Event(type="notice", run_id=run.id, text=text))
        elif not is_behind:
            await profiles.fill(platform, profile, state)
