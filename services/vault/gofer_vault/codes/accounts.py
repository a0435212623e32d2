"""An account's row: whose turn it is to be sent a code, and what has been used up."""

import hashlib
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import String, bindparam, text
from sqlalchemy.dialects.postgresql import insert
from sqlmodel import col, select, update

from gofer_common.contracts.vault import Release
from gofer_common.db import Database
from gofer_common.tables import Account, BrowserSession, Run, now
from gofer_vault.codes.pushed import VALID

# A site that remembers the device sends no code, and the next run must not wait for ever.
IDLE = timedelta(minutes=2)

# One statement, as it runs before a password is typed. A run that has made no entry gets the codes
# that came once it had begun and the last holder was done.
_TAKE = text("""
    INSERT INTO accounts AS a (id, org_id, created_at, run_id, session_id, since, until, last_used)
    VALUES (:id, :org, :now, :run_id, :session_id,
            CASE WHEN :entering THEN CAST(:now AS timestamptz) ELSE :began END, :until, 0)
    ON CONFLICT (id) DO UPDATE SET run_id = :run_id, session_id = :session_id, until = :until,
        since = CASE
            WHEN a.run_id = :run_id AND NOT :entering THEN a.since
            WHEN (a.run_id, a.session_id) = (:run_id, :session_id) AND a.until > :now THEN a.since
            ELSE greatest(excluded.since, least(a.until, :now))
        END
    WHERE a.until <= :now
        OR (a.run_id, a.session_id) = (:run_id, :session_id)
        OR EXISTS (SELECT FROM runs WHERE id = a.run_id AND finished_at IS NOT NULL)
        OR EXISTS (SELECT FROM browser_sessions
                   WHERE id = a.session_id AND (closed_at IS NOT NULL OR lease_until < :now))
    RETURNING since
""").bindparams(bindparam("run_id", type_=String), bindparam("session_id", type_=String))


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
        began = run.started_at or run.created_at
        if run.spec.get("is_page_action"):  # its script has begun the sign-in already
            began, entering = began - VALID, False
        holder = {"run_id": run.id, "session_id": session_id, "entering": entering}
        times = {"now": now(), "until": now() + IDLE, "began": began}
        taken = await self.db.execute(_TAKE, {"id": self.id, "org": self.org_id, **holder, **times})
        return taken.scalar()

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
