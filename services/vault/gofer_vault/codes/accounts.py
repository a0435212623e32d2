"""An account's row: whose turn it is to be sent a code, and what has been used up."""

import hashlib
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy.dialects.postgresql import insert
from sqlmodel import col, select, update

from gofer_common.contracts.vault import Release
from gofer_common.db import Database, lock, owned
from gofer_common.tables import Account, BrowserSession, Run, now

# A site that remembers the device sends no code, and the next run must not wait for ever.
IDLE = timedelta(minutes=2)


@dataclass(frozen=True)
class Turns:
    db: Database
    org_id: str
    name: str

    @property
    def id(self) -> str:
        return hashlib.sha256(f"{self.org_id} {self.name}".encode()).hexdigest()

    async def take(self, run: Run, session_id: str, entering: bool) -> datetime | None:
        """Take or renew the lease. Returns since when codes are the holder's, or None if another
        has it. `entering`: a sign-in starts, so nothing that came before is meant for it.
        """
        async with self.db.transaction() as session:
            await lock(session, self.id)
            found = await session.exec(owned(Account, self.org_id).where(Account.id == self.id))
            row = found.first() or Account(id=self.id, org_id=self.org_id)
            moment = now()
            held = row.until > moment
            mine = (row.run_id, row.session_id) == (run.id, session_id)
            if held and not mine and (await session.exec(_living_holder(row))).first():
                return None
            if entering and not (held and mine):
                row.since = moment
            elif not entering and row.run_id != run.id:
                began = run.started_at or run.created_at
                row.since = max(began, min(row.until, moment)) if row.run_id else began
            row.run_id, row.session_id, row.until = run.id, session_id, moment + IDLE
            session.add(row)
            return row.since

    async def use(self, number: int) -> bool:
        """Use up a time step or a message. Only one caller can, and none an earlier one after."""
        return await self._raise(number, number, col(Account.last_used) < number) is not None

    async def reserve(self, floor: int, count: int) -> int:
        """The first of `count` numbers above `floor` that nobody has had."""
        return (await self._raise(count, col(Account.last_used) + count) or 0) - count + floor

    async def _raise(self, first: int, later: Any, where: Any = None) -> int | None:
        row = Account(id=self.id, org_id=self.org_id, last_used=first)
        raised = await self.db.execute(
            insert(Account)
            .values(row.model_dump())
            .on_conflict_do_update(index_elements=["id"], set_={"last_used": later}, where=where)
            .returning(col(Account.last_used))
        )
        return raised.scalar()


async def release(db: Database, holder: Release) -> None:
    """If the site refuses the code and sends another, that one is the same holder's."""
    await db.execute(
        update(Account)
        .where(col(Account.org_id) == holder.org_id, col(Account.id) == holder.lease)
        .where(col(Account.run_id) == holder.run_id, col(Account.session_id) == holder.session_id)
        .values(until=now())
    )


def lost_session(session_id: str) -> Any:
    gone = col(BrowserSession.closed_at).is_not(None) | (col(BrowserSession.lease_until) < now())
    return select(BrowserSession.id).where(BrowserSession.id == session_id, gone)


def _living_holder(row: Account) -> Any:
    return select(Run.id).where(
        Run.id == row.run_id,
        col(Run.finished_at).is_(None),
        ~lost_session(row.session_id).exists(),
    )
