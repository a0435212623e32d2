import asyncio
from typing import Any, Literal

from gofer_common.contracts.agent import BlockResult
from gofer_orchestrator import templates
from gofer_orchestrator.blocks.base import Block, Json, OptionalText, Schema, completed
from gofer_orchestrator.context import Context
from gofer_orchestrator.exports import saving


class DataExport(Block):
    """Data Export: writes rows to a CSV, Excel, JSON Lines or Parquet file of the run.

    See [Data Export](export.md) for its types, its output and its limits.
    """

    block_type: Literal["data_export"] = "data_export"
    data: Json
    """The rows, such as `{{ extract_output }}`."""
    data_schema: Schema = None
    """The columns, in order, and their types. Unset, those of the data."""
    file_name: OptionalText = None
    """Unset, the block's label."""
    format: saving.ChosenFormat = None
    """Unset, the file name's extension decides, and without one it is Parquet."""

    async def run(self, ctx: Context) -> BlockResult:
        schema = await ctx.variables.render_schema(self.data_schema)
        name = await ctx.variables.render(self.file_name or "")
        return completed(await saving.export(ctx, await self._data(ctx), schema, name, self.format))

    async def _data(self, ctx: Context) -> Any:
        source = ctx.variables.by_key(self.data) if isinstance(self.data, str) else self.data
        values = await ctx.variables.load(templates.json_names(source))
        expression = templates.sole_expression(source) if isinstance(source, str) else None
        if expression is None:
            return await asyncio.to_thread(templates.render_json, source, values)
        return await asyncio.to_thread(templates.evaluate, expression, values)
