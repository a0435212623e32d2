"""Starting a run, or another attempt at it, once it is its turn."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from sqlmodel import and_, col, or_, update
from sqlmodel.ext.asyncio.session import AsyncSession

from gofer_common import budgets
from gofer_common.contracts.agent import RunSpec
from gofer_common.db import lock, owned
from gofer_common.errors import InvalidError
from gofer_common.events import Event
from gofer_common.platform import Platform
from gofer_common.tables import Run, now
from gofer_common.temporal import RunRef
from gofer_orchestrator import kept_sessions, measuring, rerun, templates, waiting
from gofer_orchestrator.program import Program
from gofer_orchestrator.walk import Node, Plan


async def begin(platform: Platform, ref: RunRef) -> Plan | None:
    run = await platform.db.get(Run, ref.org_id, ref.run_id, "run")
    if run.status == "paused":
        if await waiting.is_held(platform, run):
            return None
        run = await platform.db.get(Run, ref.org_id, ref.run_id, "run")
    spec = RunSpec.model_validate(run.spec)
    definition = spec.agent.workflow_definition
    program = Program(definition)
    if (run.started_at is None or run.retry_pending) and not run.finished_at:
        async with platform.db.transaction() as session:
            waits = spec.agent.run_sequentially and not (run.started_at or run.cancel_requested_at)
            if (waits and not await _has_turn(session, run, spec)) or not (
                run.started_at or await kept_sessions.has_turn(session, run, spec)
            ):
                await session.exec(
                    update(Run).where(col(Run.id) == run.id).values(awaits_turn=True)
                )
                return None
            if await _start(session, run, spec):
                measuring.run_started(platform, run)
                if run.retry_pending:
                    await rerun.reopen(session, run, program)
                elif run.rerun_of:
                    await rerun.carry_over(session, run, program)
        await platform.announce(run.org_id, Event(type="status", run_id=run.id, status="running"))
    nodes = {
        label: Node(
            placed.next,
            program.entries.get(label),
            placed.block.is_quick,
            placed.block.continue_on_failure,
            placed.block.next_loop_on_failure,
        )
        for label, placed in program.blocks.items()
    }
    if trial := spec.trial:
        if trial.last:
            nodes[trial.last] = replace(nodes[trial.last], next=None)
        return Plan(nodes, trial.first or program.entries[None], None, False)
    retries = definition.retry_policy is not None
    return Plan(nodes, program.entries[None], definition.finally_block_label, retries)


async def _start(session: AsyncSession, run: Run, spec: RunSpec) -> bool:
    """False if another activity has started this attempt meanwhile."""
    started = await session.exec(
        update(Run)
        .where(
            col(Run.id) == run.id, col(Run.status) == run.status, col(Run.attempt) == run.attempt
        )
        .values(
            status="running",
            attempt=run.attempt + run.retry_pending,
            retry_pending=False,
            awaits_turn=False,
            failure_reason=None,
            failure_category=None,
            errors=[],
            started_at=run.started_at or now(),
            modified_at=now(),
            deadline=now() + timedelta(minutes=await _minutes(session, run, spec)),
        )
        .execution_options(synchronize_session=False)
    )
    return bool(started.rowcount)


async def _has_turn(session: AsyncSession, run: Run, spec: RunSpec) -> bool:
    """One run of the agent at a time for each key, oldest first."""
    key = ""
    with suppress(InvalidError):  # with no key of its own it waits for the others like it
        key = templates.render(spec.agent.sequential_key or "", spec.inputs)[:500]
    await lock(session, f"turn/{run.agent_id}")
    await session.exec(update(Run).where(col(Run.id) == run.id).values(sequential_key=key))
    # A run that has yet to render its key may turn out to have this one, for a moment.
    undecided = and_(col(Run.sequential_key).is_(None), col(Run.started_at).is_(None))
    ahead = owned(Run, run.org_id).where(
        Run.agent_id == run.agent_id,
        col(Run.id).not_in([run.id, run.parent_run_id or ""]),
        col(Run.finished_at).is_(None),
        col(Run.admitted_at).is_not(None),
        or_(col(Run.started_at).is_not(None), col(Run.id) < run.id),
        or_(Run.sequential_key == key, undecided if not key else False),
    )
    return (await session.exec(ahead.limit(1))).first() is None


async def _minutes(session: AsyncSession, run: Run, spec: RunSpec) -> float:
    """The run's own limit, or what its organization has left."""
    cap = await budgets.tightest_on_time(await session.connection(), run.org_id)
    own = spec.agent.max_elapsed_time_minutes
    return min(own, cap.limit - cap.used) if cap else own
