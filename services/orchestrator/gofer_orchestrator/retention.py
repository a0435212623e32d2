"""Deletes what is past its retention, and the data of deleted organizations."""

from contextlib import suppress
from datetime import datetime, timedelta

from sqlmodel import col, delete, or_, select, update
from temporalio.client import Client

from gofer_common import erasing, events, queueing, quotas
from gofer_common.bus import Request
from gofer_common.contracts import vault
from gofer_common.contracts.quotas import Quotas
from gofer_common.db import Database, owned
from gofer_common.errors import ConflictError
from gofer_common.platform import Platform
from gofer_common.tables import (
    AuditEntry,
    BrowserSession,
    Conversation,
    Firing,
    Organization,
    Run,
    Schedule,
    now,
)

_BATCH = 100


async def expire(platform: Platform, present: datetime) -> None:
    db = platform.db
    days = [
        col(Organization.quotas)[name].as_integer() for name in ("retention_days", "audit_days")
    ]
    limited = select(Organization).where(or_(*(each.is_not(None) for each in days)))
    for organization in await db.all(limited):
        kept = Quotas.model_validate(organization.quotas)
        if kept.retention_days:
            await _expire_runs(platform, organization.id, present - timedelta(kept.retention_days))
        if kept.audit_days:
            await _delete_old(db, AuditEntry, organization.id, present - timedelta(kept.audit_days))


async def _expire_runs(platform: Platform, org_id: str, cutoff: datetime) -> None:
    db = platform.db
    first_of_family = select(Run.id).where(
        Run.org_id == org_id,
        Run.created_at < cutoff,
        col(Run.finished_at) < cutoff,
        col(Run.parent_run_id).is_(None),
        col(Run.rerun_of).is_(None),
    )
    after = ""
    while batch := await db.all(
        first_of_family.where(Run.id > after).order_by(Run.id).limit(_BATCH)
    ):
        for after in batch:
            with suppress(ConflictError):  # a later run of its family isn't old enough
                await erasing.erase_run(platform, org_id, after, cutoff)
    ended = owned(BrowserSession, org_id).where(quotas.IS_KEPT, BrowserSession.lease_until < cutoff)
    for session in await db.all(ended):
        await platform.store.delete_all(f"{org_id}/{session.id}/")
        await db.delete(session)
    await _delete_old(db, Firing, org_id, cutoff)


async def _delete_old(
    db: Database, table: type[AuditEntry | Firing], org_id: str, cutoff: datetime
) -> None:
    await db.execute(
        delete(table).where(col(table.org_id) == org_id, col(table.created_at) < cutoff)
    )


async def erase_organizations(platform: Platform, client: Client) -> None:
    deleted = select(Organization.id).where(col(Organization.deleted_at).is_not(None))
    for org_id in await platform.db.all(deleted):
        if await _is_stopped(platform.db, client, org_id):
            await _erase(platform, org_id)


async def _is_stopped(db: Database, client: Client, org_id: str) -> bool:
    """Stops all that could still write for it. True once nothing was left to stop."""
    schedules = await db.execute(
        update(Schedule)
        .where(col(Schedule.org_id) == org_id)
        .values(deleted_at=now(), due_at=None)
        .returning(col(Schedule.id))
    )
    talking = col(Conversation.org_id) == org_id
    await db.execute(
        update(Conversation).where(talking).values(status="idle", turn=col(Conversation.turn) + 1)
    )
    some = select(Run.id).where(Run.org_id == org_id, quotas.IS_OPEN).limit(_BATCH)
    if await queueing.cancel(db, client, org_id, col(Run.id).in_(some)):
        return False
    sessions = await db.execute(
        update(BrowserSession)
        .where(col(BrowserSession.org_id) == org_id, col(BrowserSession.lease_until) > now())
        .values(expires_at=now())
        .returning(col(BrowserSession.id))
    )
    return not (schedules.first() or sessions.first())


async def _erase(platform: Platform, org_id: str) -> None:
    await platform.store.delete_all(f"{org_id}/")
    await platform.bus.call(vault.FORGET_ALL, Request(org_id=org_id))
    await events.erase(platform.bus.connection, org_id)
    some = select(Run.id).where(Run.org_id == org_id).limit(_BATCH)
    while await platform.db.first(some):  # in batches, so that no transaction is long
        await platform.db.execute(delete(Run).where(col(Run.id).in_(some)))
    await platform.db.execute(delete(Organization).where(col(Organization.id) == org_id))
