from typing import Literal

from pydantic import Field

from gofer_common.contracts.agent import BlockResult
from gofer_orchestrator.blocks.base import Schema, Text
from gofer_orchestrator.blocks.browser_block import BrowserBlock
from gofer_orchestrator.context import Context


class Extraction(BrowserBlock):
    """Extraction: reads data from the whole of the current page, and changes nothing."""

    block_type: Literal["extraction"] = "extraction"
    data_extraction_goal: Text = Field(min_length=1)
    """What to extract."""
    data_schema: Schema = None
    """The shape of the data: a JSON Schema, an example or a description."""
    export_enabled: Literal[False] = False
    """Exporting the data as a file is not available yet."""

    async def run(self, ctx: Context) -> BlockResult:
        schema = await ctx.variables.render_schema(self.data_schema)
        return await self.pursue(
            ctx, self.data_extraction_goal, data_schema=schema or "any JSON", kind="extraction"
        )
