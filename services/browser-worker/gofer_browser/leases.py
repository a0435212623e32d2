"""What PostgreSQL knows of a worker: its room, and the sessions that it owns."""

from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Result
from sqlalchemy.dialects.postgresql import insert
from sqlmodel import col, delete, exists, update

from gofer_browser.held import opens_to_cdp
from gofer_common import quotas
from gofer_common.contracts import browser
from gofer_common.db import Database, lock
from gofer_common.errors import ConflictError
from gofer_common.places import origin
from gofer_common.platform import Platform
from gofer_common.tables import BrowserSession, BrowserWorker, Run, now

_LEASE = timedelta(seconds=8)


async def advertise(platform: Platform, worker_id: str, draining: bool) -> None:
    room: dict[str, Any] = {
        "capacity": platform.settings.max_sessions,
        "lease_until": now() + _LEASE,
    }
    mine = col(BrowserWorker.id) == worker_id
    renewal = update(BrowserWorker).where(mine).values(room)
    if draining:
        await platform.db.execute(delete(BrowserWorker).where(mine))
    elif not (await platform.db.execute(renewal.returning(col(BrowserWorker.id)))).first():
        await platform.db.execute(
            delete(BrowserWorker).where(col(BrowserWorker.lease_until) < now())
        )
        await platform.db.add(BrowserWorker(id=worker_id, **room))


async def claim(db: Database, worker_id: str, request: browser.OpenSession) -> None:
    row = BrowserSession(
        id=request.session_id,
        org_id=request.org_id,
        run_id=request.run_id or None,
        lane=request.lane,
        worker_id=worker_id,
        lease_until=now() + _LEASE,
        reuse_key=request.reuse_key,
        home=request.url and origin(request.url),
        profile_id=request.options.browser_profile_id,
        proxy_location=request.options.model_dump()["proxy_location"],
        saves_state=request.saves_state,
        open_to_cdp=opens_to_cdp(request),
    )
    if request.minutes:
        row.expires_at = row.created_at + timedelta(minutes=request.minutes)
    first = insert(BrowserSession).values(row.model_dump()).on_conflict_do_nothing()
    claiming = first.returning(col(BrowserSession.id))
    if request.minutes:
        async with db.transaction() as session:
            await lock(session, f"{row.org_id}/sessions")
            (
                await quotas.standing(await session.connection(), row.org_id)
            ).require_room_for_session()
            claimed: Result[Any] = await session.exec(claiming)
    else:
        claimed = await db.execute(claiming)
    if not claimed.first():
        raise ConflictError("Another worker owns this browser session.")


async def renew(db: Database, session_ids: set[str]) -> dict[str, tuple[datetime | None, bool]]:
    """For each that is not closed: when it expires, and whether an open run uses it."""
    run_is_open = exists().where(col(Run.id) == BrowserSession.run_id, quotas.IS_OPEN)
    renewed = await db.execute(
        update(BrowserSession)
        .where(col(BrowserSession.id).in_(session_ids), col(BrowserSession.closed_at).is_(None))
        .values(lease_until=now() + _LEASE)
        .returning(
            col(BrowserSession.id), col(BrowserSession.expires_at), run_is_open.label("is_wanted")
        )
    )
    return {row.id: (row.expires_at, row.is_wanted) for row in renewed}
