from typing import Any, Literal

from pydantic import Field

from gofer_common.contracts.agent import BlockResult
from gofer_common.errors import InvalidError
from gofer_orchestrator.blocks.base import OptionalText, Schema, Text
from gofer_orchestrator.blocks.browser_block import BrowserBlock
from gofer_orchestrator.context import Context
from gofer_orchestrator.exports import saving


class Extraction(BrowserBlock):
    """Extraction: reads data from the whole of the current page, and changes nothing."""

    block_type: Literal["extraction"] = "extraction"
    data_extraction_goal: Text = Field(min_length=1)
    """What to extract."""
    data_schema: Schema = None
    """The shape of the data: a JSON Schema, an example or a description."""
    export_enabled: bool = False
    """Also write the data to a file, as [Data Export](export.md) does."""
    export_file_name: OptionalText = None
    """That file's name. Unset, the block's label."""
    export_format: saving.ChosenFormat = None
    """Unset, the name's extension decides, and without one it is Parquet."""

    async def run(self, ctx: Context) -> BlockResult:
        schema = await ctx.variables.render_schema(self.data_schema)
        result = await self.pursue(
            ctx, self.data_extraction_goal, data_schema=schema or "any JSON", kind="extraction"
        )
        if self.export_enabled and result.status == "completed":
            await self._export(ctx, result, schema)
        return result

    async def _export(self, ctx: Context, result: BlockResult, schema: Any) -> None:
        """If it fails, so does the block, but the output keeps the data."""
        output, data = result.output, result.output["extracted_information"]
        rows = data if isinstance(data, dict | list) else [] if data is None else [data]
        try:
            name = await ctx.variables.render(self.export_file_name or "")
            file = await saving.export(ctx, rows, schema, name, self.export_format)
        except InvalidError as error:
            result.status, result.failure_category = "failed", error.category
            result.failure_reason = f"The data was extracted, but not exported: {error}"
        else:
            output["export"] = file
            output["downloaded_files"].append(file)
            output["downloaded_file_urls"].append(file["url"])
