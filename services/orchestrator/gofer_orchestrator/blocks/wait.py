from datetime import timedelta
from typing import Literal

from pydantic import Field

from gofer_common.contracts.agent import BlockResult
from gofer_orchestrator.blocks.base import Block, completed
from gofer_orchestrator.context import Context
from gofer_orchestrator.waiting import wait_until


class Wait(Block):
    """Wait: does nothing for a while. The wait survives a restart."""

    block_type: Literal["wait"] = "wait"
    wait_sec: float = Field(ge=0, le=1800)
    """Seconds."""

    @property
    def is_quick(self) -> bool:
        return True

    async def run(self, ctx: Context) -> BlockResult:
        wait_until(ctx.row.created_at + timedelta(seconds=self.wait_sec))
        return completed({"success": True})
