"""Finding, opening and closing browser sessions.

A lane is the workflow that uses a session: a run's, or that of one item of a parallel loop.
"""

from contextlib import suppress
from typing import Any

from sqlmodel import col

from gofer_common import temporal
from gofer_common.contracts import browser
from gofer_common.contracts.agent import RunSpec
from gofer_common.contracts.browser_options import BrowserOptions
from gofer_common.db import owned
from gofer_common.errors import SessionLostError, UnavailableError
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.tables import BrowserSession, Run
from gofer_orchestrator import agent_profiles, browser_line, kept_sessions
from gofer_orchestrator.browser import Browser
from gofer_orchestrator.waiting import WaitingError, own_workflow_id

_BUSY_WAIT_S = 1
_IN_LINE_S = 30  # its call wakes it sooner


async def of_lane(platform: Platform, org_id: str, lane: str, epoch: int = 0) -> list[Browser]:
    return await _open_ones(platform, org_id, BrowserSession.lane == lane, epoch)


async def find(
    platform: Platform, org_id: str, lane: str, epoch: int, begin: dict[str, Any]
) -> Browser | None:
    """The lane's session, taken over for a block, if it is alive."""
    for session in await of_lane(platform, org_id, lane, epoch):
        with suppress(SessionLostError):
            await session.begin(begin)
            return session
        await session.close()
    return None


async def open_new(platform: Platform, run: Run, spec: RunSpec, lane: str, epoch: int) -> Browser:
    """A browser of the lane's own, or the run's turn at a kept one."""
    options = BrowserOptions(**spec.agent.model_dump(include=set(BrowserOptions.model_fields)))
    options.browser_profile_id = await agent_profiles.to_start_from(platform, run, spec)
    request = browser.OpenSession(
        org_id=run.org_id,
        session_id=new_id("pbs"),
        run_id=run.id,
        lane=lane,
        headed=spec.headed,
        timezone=spec.agent.workflow_definition.browser_settings.timezone_id,
        options=options,
        persists=spec.agent.persist_browser_session,
        tab=spec.tab,
        brief=spec.is_page_action,
    )
    turn = browser_line.Turn(platform.db, run, lane)
    try:
        is_main_lane = lane == temporal.workflow_id(run.org_id, run.id)
        if is_main_lane and (
            kept := await kept_sessions.enter(platform, run, spec, request, epoch)
        ):
            return kept
    except UnavailableError:
        raise WaitingError(_BUSY_WAIT_S) from None
    with suppress(UnavailableError):
        if await turn.has_come():
            opened = await platform.bus.call(browser.OPEN, request)
            await turn.end()
            return Browser(platform, run.org_id, request.session_id, opened.worker_id, epoch)
    # Those who wait for this lane must not hold the browsers that it waits for.
    parent = run.parent_workflow_id
    waiters = {parent or "", *_ancestors(lane), *_ancestors(parent)}
    await _close(platform, run.org_id, col(BrowserSession.lane).in_(waiters - {lane}))
    await turn.wait(own_workflow_id())
    raise WaitingError(_IN_LINE_S)


async def close_lane(platform: Platform, org_id: str, lane: str) -> None:
    await _close(platform, org_id, BrowserSession.lane == lane)


async def close_run(platform: Platform, org_id: str, run_id: str) -> None:
    await _close(platform, org_id, BrowserSession.run_id == run_id)


def _ancestors(lane: str | None) -> list[str]:
    parts = (lane or "").split("/")
    return ["/".join(parts[:length]) for length in range(2, len(parts))]


async def _close(platform: Platform, org_id: str, which: Any) -> None:
    for session in await _open_ones(platform, org_id, which):
        await session.close()


async def _open_ones(platform: Platform, org_id: str, which: Any, epoch: int = 0) -> list[Browser]:
    rows = await platform.db.all(
        owned(BrowserSession, org_id)
        .where(which, col(BrowserSession.closed_at).is_(None))
        .order_by(col(BrowserSession.created_at).desc())
    )
    return [Browser(platform, org_id, row.id, row.worker_id, epoch) for row in rows]
