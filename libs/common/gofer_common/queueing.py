"""Each organization's queue of runs. It is in PostgreSQL: a queued run has no workflow yet."""

import asyncio
import logging

from sqlalchemy import ColumnElement, bindparam, func, select, update
from sqlmodel import col
from temporalio.client import Client
from temporalio.service import RPCError

from gofer_common import quotas, temporal
from gofer_common.db import Database, lock
from gofer_common.tables import Run, now

log = logging.getLogger(__name__)

_TEMPORAL_S = 3
_ITS_QUEUE = (col(Run.org_id) == bindparam("org")) & quotas.IS_QUEUED
# A person or a script is waiting at the other end of a session.
_NEXT = (
    select(col(Run.id))
    .where(_ITS_QUEUE)
    .order_by(col(Run.browser_session_id).is_(None), col(Run.id))
    .limit(bindparam("places"))
)
_ADMIT_NEXT = (
    update(Run).where(col(Run.id).in_(_NEXT)).values(admitted_at=func.now()).returning(Run)
)


async def advance(db: Database, client: Client, org_id: str) -> None:
    """Start as many queued runs as the organization has places for."""
    standing = await quotas.standing(db, org_id)
    if standing.free_places and standing.used["queued_runs"]:
        await admit(db, client, org_id)


async def admit(db: Database, client: Client, org_id: str) -> None:
    """`advance`, for a caller who knows that a run is queued."""
    async with db.transaction() as session:
        await lock(session, f"{org_id}/queue")
        connection = await session.connection()
        places = (await quotas.standing(connection, org_id)).free_places
        admitted = await connection.execute(_ADMIT_NEXT, {"org": org_id, "places": places})
    await asyncio.gather(*(_start(client, Run(**run)) for run in admitted.mappings()))


async def cancel(db: Database, client: Client, org_id: str, which: ColumnElement[bool]) -> set[str]:
    """Returns the runs that were still open. A queued one needs no place in order to end."""
    marked = await db.execute(
        update(Run)
        .where(col(Run.org_id) == org_id, quotas.IS_OPEN, which)
        .values(
            cancel_requested_at=func.coalesce(Run.cancel_requested_at, now()),
            admitted_at=func.coalesce(Run.admitted_at, now()),
        )
        .returning(Run)
    )
    runs = [Run(**row) for row in marked.mappings()]
    await asyncio.gather(*(_cancel_workflow(client, run) for run in runs))
    return {run.id for run in runs}


async def _cancel_workflow(client: Client, run: Run) -> None:
    try:
        async with asyncio.timeout(_TEMPORAL_S):
            if not run.started_at:
                await temporal.start_run(client, run)
            await client.get_workflow_handle(temporal.workflow_id(run.org_id, run.id)).cancel()
    except (RPCError, TimeoutError) as error:
        # The mark on the row still stops the run, at its next action or when it starts.
        log.warning("The workflow of %s was not told to cancel: %r", run.id, error)


async def _start(client: Client, run: Run) -> None:
    try:
        await asyncio.wait_for(temporal.start_run(client, run), _TEMPORAL_S)
    except (RPCError, TimeoutError) as error:
        log.warning("%s stays queued until the reconciler starts it: %r", run.id, error)
