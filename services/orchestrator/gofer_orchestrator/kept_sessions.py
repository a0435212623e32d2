"""Runs that take turns at a browser session which outlives them."""

from contextlib import suppress
from datetime import timedelta

from sqlalchemy import func
from sqlmodel import col, or_, select, update
from sqlmodel.ext.asyncio.session import AsyncSession

from gofer_common import browser_sessions
from gofer_common.contracts import browser
from gofer_common.contracts.agent import RunSpec
from gofer_common.db import Database, lock
from gofer_common.egress import upstream
from gofer_common.errors import ConflictError, InvalidError, QuotaError, SessionLostError
from gofer_common.events import Event
from gofer_common.platform import Platform
from gofer_common.tables import BrowserSession, Run, now
from gofer_orchestrator import agent_profiles
from gofer_orchestrator.browser import Browser

_LONGEST = timedelta(minutes=browser_sessions.MAX_TOTAL_MINUTES)
_IDLE = timedelta(minutes=browser_sessions.DEFAULT_MINUTES)


async def has_turn(session: AsyncSession, run: Run, spec: RunSpec) -> bool:
    """Notes the run's profile and session. One run at a time has a session, oldest first."""
    agent, key = spec.agent, None
    if run.borrowed_lane:
        return True
    profile_id = agent.browser_profile_id
    if spec.browser_session_id:
        reuse_key = select(BrowserSession.reuse_key).where(
            BrowserSession.org_id == run.org_id, BrowserSession.id == spec.browser_session_id
        )
        key = (await session.exec(reuse_key)).first() or spec.browser_session_id
    elif agent.persist_browser_session or agent.reuse_browser_session:
        with suppress(InvalidError):  # its first browser block reports that
            account = agent_profiles.account_key(spec)
            if agent.persist_browser_session:
                profile_id = await agent_profiles.assign(session, run, spec, account)
            if agent.reuse_browser_session:
                key = f"{run.agent_version_id}/{account}/{upstream.name_of(agent.proxy_location)}"
    if not (key or profile_id):
        return True
    others = select(Run.id).where(
        Run.org_id == run.org_id,
        Run.browser_key == key,
        Run.id != run.id,
        col(Run.finished_at).is_(None),
    )
    if key:
        await lock(session, f"browser/{key}")
        if run.parent_workflow_id and await _is_held_above(session, run, key):
            key = None  # that run waits for this one
    await session.exec(
        update(Run)
        .where(col(Run.id) == run.id)
        .values(
            browser_key=key,
            browser_profile_id=profile_id,
            browser_session_id=spec.browser_session_id,
        )
    )
    ahead = others.where(or_(col(Run.started_at).is_not(None), col(Run.id) < run.id)).limit(1)
    return not key or bool(run.cancel_requested_at) or not (await session.exec(ahead)).first()


async def next_in_turn(db: Database, run: Run) -> str | None:
    waiting = select(Run.id).where(
        Run.org_id == run.org_id, Run.browser_key == run.browser_key, col(Run.finished_at).is_(None)
    )
    if not run.browser_key:
        return None
    async with db.transaction() as session:
        await lock(session, f"browser/{run.browser_key}")  # one may be joining the queue just now
        return (await session.exec(waiting.order_by(col(Run.id)).limit(1))).first()


async def enter(
    platform: Platform, run: Run, spec: RunSpec, request: browser.OpenSession, epoch: int
) -> Browser | None:
    """None if the run is to open a browser of its own."""
    if spec.browser_session_id:
        row = await platform.db.get(BrowserSession, run.org_id, spec.browser_session_id, "session")
        browser_sessions.require_open(row)
    elif run.browser_key and (found := await _reusable(platform, run, request)):
        row = found
    else:
        return None
    session = Browser(platform, run.org_id, row.id, row.worker_id, epoch)
    await session.call(browser.ENTER, **request.model_dump(exclude={"org_id", "session_id"}))
    return session


async def copy_state(platform: Platform, run: Run, name: str) -> str | None:
    """For an item of a parallel loop, in a browser of its own: a checkpoint to start from."""
    query = browser_sessions.living(run.org_id).where(
        or_(BrowserSession.id == run.browser_key, BrowserSession.reuse_key == run.browser_key)
    )
    if not run.browser_key or not (row := await platform.db.first(query)):
        return None
    key = f"{run.org_id}/{run.id}/checkpoints/{name}.start"
    request = browser.SaveState(org_id=run.org_id, session_id=row.id, key=key)
    await platform.bus.call(browser.SAVE, request, row.worker_id)
    return key


async def _is_held_above(session: AsyncSession, run: Run, key: str) -> bool:
    above: Run | None = run
    while above and above.parent_workflow_id:
        above = await session.get(Run, above.parent_run_id)
        if above and above.browser_key == key:
            return True
    return False


async def _reusable(
    platform: Platform, run: Run, request: browser.OpenSession
) -> BrowserSession | None:
    """The agent's own session, with an hour ahead of it at least."""
    db = platform.db
    own = browser_sessions.living(run.org_id).where(BrowserSession.reuse_key == run.browser_key)
    row = await db.first(own)
    if row and row.created_at + _LONGEST < now() + _IDLE:
        with suppress(SessionLostError):
            await Browser(platform, run.org_id, row.id, row.worker_id, 0).call(browser.END)
        row = None
    if row is None:
        kept = {"run_id": "", "lane": "", "reuse_key": run.browser_key}
        kept_for = {"minutes": browser_sessions.DEFAULT_MINUTES}
        try:
            await browser_sessions.open_kept(platform, request.model_copy(update=kept | kept_for))
        except (ConflictError, QuotaError) as error:
            text = f"This run has a browser of its own. {error}"
            await platform.announce(run.org_id, Event(type="notice", run_id=run.id, text=text))
            return None
        row = await db.get(BrowserSession, run.org_id, request.session_id, "session")
    until = min(now() + _IDLE, row.created_at + _LONGEST)
    later = func.greatest(BrowserSession.expires_at, until)
    await db.update(row, expires_at=later)
    await db.update(run, browser_session_id=row.id)
    return row
