from typing import Literal

from gofer_common.contracts.agent import BlockResult
from gofer_orchestrator import outputs
from gofer_orchestrator.blocks.base import Iterate
from gofer_orchestrator.blocks.condition import Condition
from gofer_orchestrator.blocks.loop import MAX_ITERATIONS, Loop
from gofer_orchestrator.context import Context


class WhileLoop(Loop):
    """While Loop: runs its blocks for as long as a condition holds, tested before each pass."""

    block_type: Literal["while_loop"] = "while_loop"
    condition: Condition
    """It sees `current_index`, and the outputs of the last pass."""

    @property
    def is_quick(self) -> bool:
        return self.condition.is_jinja

    async def run(self, ctx: Context) -> BlockResult | Iterate:
        ctx.variables.enter(ctx.passes)
        first = ctx.program.entries[self.label] or ""
        # A pass that has begun was decided on before a crash or a retry, when the page was another.
        if ctx.broken is not None or not (
            await outputs.has_begun(ctx.platform, ctx.row, first, ctx.passes)
            or await self.condition.holds(ctx)
        ):
            return await self.conclude(ctx, None)
        if ctx.passes < MAX_ITERATIONS:
            return Iterate(ctx.passes + 1)
        result = await self.conclude(ctx, None)
        result.status, result.failure_category = "failed", "max_iterations"
        result.failure_reason = f"The condition still holds after {MAX_ITERATIONS:,} passes."
        return result
