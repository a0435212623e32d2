from typing import Any, Literal

from pydantic import Field, model_validator
from sqlmodel import col

from gofer_common import agent_runs, packing, queueing, quotas, temporal
from gofer_common.contracts.agent import BlockResult
from gofer_common.contracts.browser import Outcome
from gofer_common.db import owned
from gofer_common.errors import InvalidError
from gofer_common.tables import Run, now
from gofer_orchestrator.blocks.base import Block, Json, Text, completed
from gofer_orchestrator.context import Context
from gofer_orchestrator.journal import outcome_of
from gofer_orchestrator.waiting import LOOK_AGAIN_S, WaitingError, own_workflow_id

MAX_DEPTH = 10


class WorkflowTrigger(Block):
    """Agent Trigger: runs the latest version of another agent, once."""

    block_type: Literal["workflow_trigger"] = "workflow_trigger"
    workflow_permanent_id: Text = Field(min_length=1)
    """The other agent's id."""
    payload: Json = None
    """Its inputs."""
    wait_for_completion: bool = True
    """Wait for it, and fail if it doesn't complete."""
    use_parent_browser_session: bool = False
    """Let it go on in this run's browser."""

    @model_validator(mode="after")
    def _one_user_of_the_browser(self) -> "WorkflowTrigger":
        if self.use_parent_browser_session and not self.wait_for_completion:
            raise ValueError("use_parent_browser_session needs wait_for_completion")
        return self

    @property
    def may_open_page(self) -> bool:
        return self.use_parent_browser_session

    async def run(self, ctx: Context) -> BlockResult:
        child = await self._child(ctx)
        output: dict[str, Any] = {
            "workflow_run_id": child.id,
            "status": child.status,
            "outputs": None,
        }
        if not self.wait_for_completion:
            await queueing.advance(ctx.platform.db, ctx.temporal, child.org_id)
            return completed(output)
        if not child.finished_at:
            await temporal.start_run(ctx.temporal, child)
            raise WaitingError(LOOK_AGAIN_S)
        if self.use_parent_browser_session:
            await ctx.browser(
                needs_page=ctx.has_page
            )  # so that the checkpoint is of where it left off
        output["outputs"] = await packing.unpack(ctx.platform.store, child.output)
        if child.status == "completed":
            return completed(output)
        return BlockResult.model_validate(
            {
                "status": "failed" if child.status == "canceled" else child.status,
                "output": output,
                "failure_reason": f"Run {child.id} ended as {child.status}: {child.failure_reason}",
                "failure_category": child.failure_category or "child_canceled",
                "errors": child.errors,
            }
        )

    async def _child(self, ctx: Context) -> Run:
        """The journal names the child before it exists, so that no crash can make two."""
        db, journal, parent = ctx.platform.db, ctx.journal, ctx.run
        named = [str(outcome_of(entry).value) for entry in journal.commits]
        made = owned(Run, parent.org_id).where(col(Run.id).in_(named))
        earlier = await db.first(made.order_by(col(Run.created_at).desc()))
        unmade = named[-1] if named and named[-1] != (earlier and earlier.id) else None
        # After a retry or a rerun, a child that failed goes on from its own failure.
        if earlier and not (earlier.created_at < ctx.row.created_at and _failed(earlier)):
            return earlier
        if parent.depth >= MAX_DEPTH:
            raise InvalidError(f"Agents may trigger each other at most {MAX_DEPTH} deep.")
        if earlier:
            child = agent_runs.again(earlier, from_failure=True)
        else:
            payload = await ctx.variables.render_json(self.payload) or {}
            if not isinstance(payload, dict):
                raise InvalidError("The payload must be an object of the other agent's inputs.")
            agent_id = await ctx.variables.render(self.workflow_permanent_id)
            child = await agent_runs.prepare(ctx.platform, parent.org_id, agent_id, payload, parent)
        child.parent_run_id = parent.id
        if self.wait_for_completion:  # it works in this run's place
            child.parent_workflow_id, child.admitted_at = own_workflow_id(), now()
        else:
            (await quotas.standing(db, parent.org_id)).require_room_for_run()
        if self.use_parent_browser_session:
            await ctx.browser(needs_page=ctx.has_page)
            child.borrowed_lane = ctx.lane
        if unmade:
            child.id = unmade
        else:
            entry = await journal.intend("trigger", f"trigger {child.agent_id} as {child.id}")
            await journal.conclude(entry, Outcome(value=child.id), committed=True)
        await db.add(child)
        return child


def _failed(run: Run) -> bool:
    return run.finished_at is not None and run.status != "completed"
