"""The line for browsers. A free one goes to the organization that holds the fewest."""

import asyncio
from collections import Counter, defaultdict, deque
from datetime import timedelta
from time import monotonic
from typing import Any

from sqlalchemy import bindparam, delete, exists, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection
from sqlmodel import col
from temporalio.client import Client

from gofer_common import quotas, temporal
from gofer_common.db import Database, lock
from gofer_common.tables import BrowserSession, BrowserWait, BrowserWorker, Organization, Run, now

IDLE_S = 0.5
_BUSY_S = 0.1
_CALL_LASTS = timedelta(seconds=15)  # a lane that doesn't come loses only this call

_LIMIT = col(Organization.quotas)["browsers"].as_integer()
_IS_WAITING = col(BrowserWait.called_at).is_(None)
_ANYONE = select(exists().select_from(BrowserWait))
_STANDING = select(
    exists().where(col(BrowserWait.id) == bindparam("lane"), ~_IS_WAITING).label("is_called"),
    (exists().select_from(BrowserWait) | _LIMIT.is_not(None)).label("has_line"),
).where(col(Organization.id) == bindparam("org_id"))
_WORKERS = select(BrowserWorker).where(col(BrowserWorker.lease_until) > func.now())
_HELD = select(col(BrowserSession.org_id), col(BrowserSession.worker_id), col(BrowserSession.lane))
_LINE = (
    select(BrowserWait, _LIMIT.label("limit"))
    .join(Organization, col(Organization.id) == BrowserWait.org_id)
    .order_by(col(BrowserWait.run_id), col(BrowserWait.created_at))
)


class Turn:
    """A lane's claim on a browser."""

    def __init__(self, db: Database, run: Run, lane: str) -> None:
        self._db = db
        self._run = run
        self._lane = lane
        self._is_called = False

    async def has_come(self) -> bool:
        mine = {"org_id": self._run.org_id, "lane": self._lane}
        standing = (await self._db.execute(_STANDING, mine)).one()
        self._is_called = standing.is_called
        return self._is_called or not standing.has_line

    async def wait(self, workflow_id: str) -> None:
        run = self._run
        row = BrowserWait(id=self._lane, org_id=run.org_id, run_id=run.id, workflow_id=workflow_id)
        again = {"called_at": None, "workflow_id": workflow_id}
        first = insert(BrowserWait).values(row.model_dump())
        await self._db.execute(first.on_conflict_do_update(None, ["id"], set_=again))

    async def end(self) -> None:
        if self._is_called:
            await self._db.execute(delete(BrowserWait).where(col(BrowserWait.id) == self._lane))


async def usher(db: Database, client: Client) -> None:
    """Calls lanes as browsers become free, until none is waiting."""
    served: dict[str, float] = {}
    while (await db.execute(_ANYONE)).scalar():
        async with db.transaction() as session:
            await lock(session, "browser line")
            called = await _call(await session.connection(), served)
        await asyncio.gather(*(temporal.wake(client, workflow_id) for workflow_id in called))
        await asyncio.sleep(_BUSY_S)


async def _call(connection: AsyncConnection, served: dict[str, float]) -> list[str]:
    ended = exists().where(col(Run.id) == BrowserWait.run_id, ~quotas.IS_OPEN)
    lapsed = col(BrowserWait.called_at) < now() - _CALL_LASTS
    await connection.execute(delete(BrowserWait).where(ended | lapsed))
    # The line before the sessions: a lane opens its session, and then leaves the line.
    line = (await connection.execute(_LINE)).all()
    sessions = (await connection.execute(_HELD.where(quotas.IS_HELD, ~quotas.IS_KEPT))).all()
    workers = {row.id: row.capacity for row in await connection.execute(_WORKERS)}
    opened = {row.lane for row in sessions}
    coming = [row for row in line if row.called_at and row.id not in opened]
    held = Counter(row.org_id for row in (*sessions, *coming))
    free = sum(workers.values()) - sum(row.worker_id in workers for row in sessions) - len(coming)
    waiting = defaultdict[str, deque[Any]](deque)
    for row in line:
        if not row.called_at:
            waiting[row.org_id].append(row)

    def may_have_one(org_id: str) -> bool:
        own = waiting[org_id]
        return bool(own) and (own[0].limit is None or held[org_id] < own[0].limit)

    called: list[Any] = []
    while len(called) < free and (wanting := list(filter(may_have_one, waiting))):
        org_id = min(wanting, key=lambda each: (held[each], served.get(each, 0)))
        called.append(waiting[org_id].popleft())
        held[org_id] += 1
        served[org_id] = monotonic()
    if called:
        chosen = col(BrowserWait.id).in_([row.id for row in called])
        await connection.execute(update(BrowserWait).where(chosen).values(called_at=now()))
    return [row.workflow_id for row in called]
