"""Deleting runs, with their files and events."""

from datetime import datetime

from sqlalchemy import delete, literal, or_
from sqlmodel import col, select

from gofer_common import events
from gofer_common.errors import ConflictError
from gofer_common.platform import Platform
from gofer_common.tables import Run


async def erase_run(platform: Platform, org_id: str, run_id: str, ended_by: datetime) -> None:
    """With its reruns and the runs that it triggered: each knows what another must not resend."""
    family = select(literal(run_id).label("id")).cte(recursive=True)
    below = or_(col(Run.parent_run_id) == family.c.id, col(Run.rerun_of) == family.c.id)
    family = family.union(select(Run.id).where(below))
    members = col(Run.org_id) == org_id, col(Run.id).in_(select(family.c.id))
    async with platform.db.transaction() as session:
        query = select(Run.id, Run.finished_at).where(*members)
        await session.exec(query.with_for_update())  # no rerun can be added after this
        found = (await session.exec(query)).all()
        for member_id, finished_at in found:
            if not finished_at or finished_at > ended_by:
                raise ConflictError(f"Run {member_id} has not ended. Wait for it, or cancel it.")
        # The rows go last, so that a deletion which breaks off is found and done again.
        for member_id, _ in found:
            await platform.store.delete_all(f"{org_id}/{member_id}/")
            await events.erase(platform.bus.connection, org_id, member_id)
        await session.exec(delete(Run).where(*members))
