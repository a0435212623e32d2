"""Running the same work again: from the start, or from where it failed."""

from fastapi import APIRouter
from sqlmodel import col, or_, select
from sqlmodel.sql.expression import SelectOfScalar

from gofer_api.auth import Caller
from gofer_api.context import AppContext, Context
from gofer_api.runs import idempotency, starting
from gofer_api.runs.access import OwnRun
from gofer_api.wire import with_older_path
from gofer_common import agent_runs, quotas
from gofer_common.db import Database
from gofer_common.errors import ConflictError
from gofer_common.run_view import RunView
from gofer_common.tables import BlockRun, JournalEntry, Run

router = APIRouter(tags=["runs"])
_of_agents = APIRouter()


@router.post("/runs/{run_id}/rerun", dependencies=idempotency.ONCE)
async def rerun(
    run: OwnRun, caller: Caller, context: AppContext, parent: starting.Traceparent = ""
) -> RunView:
    """A new run that goes on from the block or item that failed, and keeps what was finished."""
    _require_over(run)
    new = agent_runs.again(run, from_failure=True)
    failed = select(BlockRun.id).where(
        BlockRun.run_id == new.rerun_of, BlockRun.status != "completed", ~col(BlockRun.superseded)
    )
    if not await context.platform.db.first(failed):
        raise ConflictError(f"Run {run.id} has no failed block to go on from. Retry it instead.")
    with starting.accepting(context, "api.rerun", new, caller, parent):
        return await _go_on(context, run, new)


@_of_agents.post("/runs/{run_id}/retry", dependencies=idempotency.ONCE)
async def retry_run(
    run: OwnRun,
    caller: Caller,
    context: AppContext,
    max_steps: starting.MaxSteps = None,
    parent: starting.Traceparent = "",
) -> RunView:
    """A new run with the same version and inputs, from the start.

    One that didn't complete, and may have sent something, goes on from its failure instead.
    """
    _require_over(run)
    from_failure = run.status != "completed" and await _may_have_sent(context.platform.db, run)
    new = agent_runs.again(run, from_failure)
    new.spec = new.spec | {"max_steps": max_steps or new.spec.get("max_steps")}
    with starting.accepting(context, "api.retry_run", new, caller, parent):
        return await (_go_on(context, run, new) if from_failure else starting.queue(context, new))


with_older_path(router, _of_agents)


def _require_over(run: Run) -> None:
    if not run.finished_at:
        state = "has a retry pending" if run.retry_pending else f"is {run.status}"
        raise ConflictError(f"Run {run.id} {state}. Wait for its end, or cancel it.")


async def _may_have_sent(db: Database, run: Run) -> bool:
    """By itself, or through a rerun of it."""
    history = agent_runs.history_of(run)
    sent = select(JournalEntry.id).where(
        JournalEntry.run_id == history,
        or_(col(JournalEntry.committed), col(JournalEntry.state).in_(("started", "unknown"))),
    )
    return bool(await db.first(sent) or await db.first(_reruns(run.org_id, history)))


async def _go_on(context: Context, run: Run, new: Run) -> RunView:
    """Two runs that went on from one failure would each send what remained."""
    if run.parent_workflow_id:
        raise ConflictError(
            f"Run {run.id} is part of run {run.parent_run_id}. Rerun that one, and this one goes "
            "on from its failure."
        )
    assert new.rerun_of
    (await quotas.standing(context.platform.db, run.org_id)).require_room_for_run()
    async with context.platform.db.transaction() as session:
        earlier = select(Run.id).where(Run.id == new.rerun_of).with_for_update()
        if not (await session.exec(earlier)).first():
            raise ConflictError(f"Run {run.id} has been deleted.")
        if other := (await session.exec(_reruns(run.org_id, new.rerun_of))).first():
            raise ConflictError(
                f"Run {run.id} already has a rerun, {other}. If that fails too, rerun it instead."
            )
        session.add(new)
    return await starting.start(context, new)


def _reruns(org_id: str, run_id: str) -> SelectOfScalar[str]:
    """But for those that were canceled before they started."""
    counts = or_(col(Run.started_at).is_not(None), col(Run.finished_at).is_(None))
    return select(Run.id).where(Run.org_id == org_id, Run.rerun_of == run_id, counts)
