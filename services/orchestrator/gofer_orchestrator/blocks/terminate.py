from typing import Literal

from pydantic import Field

from gofer_common.contracts.agent import BlockResult, MappedError
from gofer_orchestrator.blocks.base import Block, OptionalText, Text
from gofer_orchestrator.context import Context


class Terminate(Block):
    """Terminate: ends the run as terminated, whatever the failure handling around it says."""

    block_type: Literal["terminate"] = "terminate"
    reason: Text = Field(min_length=1)
    """The run's failure reason."""
    error_code: OptionalText = None
    """A code for the run's `errors`."""

    @property
    def is_quick(self) -> bool:
        return True

    async def run(self, ctx: Context) -> BlockResult:
        reason = await ctx.variables.render(self.reason)
        code = self.error_code and await ctx.variables.render(self.error_code)
        return BlockResult(
            status="terminated",
            output={"reason": reason},
            failure_reason=reason,
            failure_category="terminate_block",
            errors=[MappedError(error_code=code, reasoning=reason)] if code else [],
            stops="run",
        )
