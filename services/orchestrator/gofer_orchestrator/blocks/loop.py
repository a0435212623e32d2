"""What the two loops have in common."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, SerializeAsAny

from gofer_common.contracts.agent import BlockResult
from gofer_orchestrator import outputs
from gofer_orchestrator.blocks.base import Block
from gofer_orchestrator.context import Context

MAX_ITERATIONS = 1000
MAX_BODY = 50


def parse_block(raw: Any) -> Any:
    from gofer_orchestrator.blocks import RUNNABLE  # which lists the loops too

    return RUNNABLE[raw["block_type"]].model_validate(raw) if isinstance(raw, dict) else raw


class Loop(Block):
    loop_blocks: list[Annotated[SerializeAsAny[Block], BeforeValidator(parse_block)]] = Field(
        min_length=1, max_length=MAX_BODY
    )
    """The blocks to repeat."""

    @property
    def children(self) -> list[Block]:
        return self.loop_blocks

    async def conclude(self, ctx: Context, items: list[Any] | None) -> BlockResult:
        """The output has one list for each iteration, in order, with an entry for each block."""
        output = await outputs.of_iterations(ctx.platform, ctx.row, items)
        if ctx.broken is None:
            return BlockResult(status="completed", output=output)
        cause = await outputs.failure_of(ctx.platform, ctx.row.org_id, ctx.broken)
        return cause.model_copy(update={"output": output})
