"""What the services agree on about sessions that are kept between runs."""

from contextlib import suppress

from sqlalchemy import func
from sqlmodel import col, or_, select
from sqlmodel.sql.expression import SelectOfScalar

from gofer_common import quotas
from gofer_common.contracts import browser
from gofer_common.db import owned
from gofer_common.errors import ConflictError, UnavailableError
from gofer_common.platform import Platform
from gofer_common.tables import BrowserSession, BrowserWorker, Run, now

DEFAULT_MINUTES = 60
MIN_MINUTES, MAX_MINUTES = 5, 240
MAX_TOTAL_MINUTES = 360

_ENDINGS = {
    "completed": "was closed",
    "timeout": "has run out of time",
    "failed": "was lost, as its browser or worker stopped",
}


async def open_kept(platform: Platform, request: browser.OpenSession) -> None:
    """On the worker that keeps the fewest. The queue group knows only of room for runs."""
    kept = select(func.count()).where(
        BrowserSession.worker_id == BrowserWorker.id, quotas.IS_HELD, quotas.IS_KEPT
    )
    alive = select(BrowserWorker.id).where(BrowserWorker.lease_until > now())
    emptiest = alive.order_by(kept.scalar_subquery(), func.random())
    for worker_id in await platform.db.all(emptiest):
        with suppress(UnavailableError):  # it has stopped, or is draining
            await platform.bus.call(browser.OPEN, request, worker_id)
            return
    await platform.bus.call(browser.OPEN, request)  # one may have only just started


def status(session: BrowserSession) -> str:
    """From the row alone: a dead worker writes no last word."""
    if session.closed_at:
        return session.ending or "completed"
    if session.expires_at and session.expires_at < min(now(), session.lease_until):
        return "timeout"
    return "failed" if session.lease_until < now() else "running"


def require_open(session: BrowserSession) -> None:
    if ending := _ENDINGS.get(status(session)):
        raise ConflictError(f"The browser session {session.id} {ending}.")


def living(org_id: str) -> SelectOfScalar[BrowserSession]:
    """Newest first."""
    return (
        owned(BrowserSession, org_id)
        .where(col(BrowserSession.closed_at).is_(None), BrowserSession.lease_until > now())
        .order_by(col(BrowserSession.created_at).desc())
    )


def of_run(run: Run) -> SelectOfScalar[BrowserSession]:
    """Its own, those of its loops' items, and the one that it has borrowed."""
    borrowed = not run.finished_at and run.borrowed_lane
    in_lane = col(BrowserSession.lane).in_([borrowed] if borrowed else [])
    return living(run.org_id).where(or_(BrowserSession.run_id == run.id, in_lane))
