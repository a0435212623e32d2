from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from gofer_common import json_input
from gofer_common.contracts.agent import BlockResult
from gofer_common.errors import GoferError, InvalidError
from gofer_orchestrator import templates
from gofer_orchestrator.blocks.base import Iterate, Schema, Templated
from gofer_orchestrator.blocks.loop import MAX_ITERATIONS, Loop
from gofer_orchestrator.context import Context
from gofer_orchestrator.engine import drive
from gofer_orchestrator.engine.job import Job


class ForLoop(Loop):
    """Loop: runs its blocks for each item, as `current_value` and `current_index`."""

    block_type: Literal["for_loop"] = "for_loop"
    loop_variable_reference: Annotated[str | None, Templated("reference")] = None
    """The list: an expression, with or without braces, or plain language to read off the page."""
    loop_over_parameter_key: str | None = None
    """The list, as the key of an input or an output."""
    complete_if_empty: bool = False
    """An empty list completes the loop, instead of terminating the run."""
    data_schema: Schema = None
    """With plain language: the shape of one item, or of the list."""
    max_parallel: int = Field(default=1, ge=1, le=20)
    """Items at a time. Above 1, each has its own browser, with a copy of the signed-in state."""

    @model_validator(mode="after")
    def _has_list(self) -> "ForLoop":
        if not (self.loop_variable_reference or self.loop_over_parameter_key):
            raise ValueError("give a loop_variable_reference or a loop_over_parameter_key")
        return self

    @property
    def expression(self) -> str | None:
        """None if the list is described in plain language."""
        reference = self.loop_variable_reference
        return templates.as_reference(reference) if reference else self.loop_over_parameter_key

    @property
    def is_quick(self) -> bool:
        return self.expression is not None

    async def run(self, ctx: Context) -> BlockResult | Iterate:
        items = await ctx.remember(lambda: self._items(ctx))
        if not items and not self.complete_if_empty:
            reason = "The list is empty. Set complete_if_empty if that is no fault."
            return BlockResult(
                status="terminated", output=[], failure_reason=reason, failure_category="empty_list"
            )
        if ctx.passes < len(items) and ctx.broken is None:
            return Iterate(len(items), self.max_parallel)
        return await self.conclude(ctx, items)

    async def _items(self, ctx: Context) -> list[Any]:
        if self.expression:
            items = _as_list(await ctx.variables.evaluate(self.expression))
        else:
            items = await self._read_off_page(ctx)
        if len(items) > MAX_ITERATIONS:
            raise InvalidError(
                f"The list has {len(items):,} items; the limit is {MAX_ITERATIONS:,}."
            )
        return items

    async def _read_off_page(self, ctx: Context) -> list[Any]:
        schema = await ctx.variables.render_schema(self.data_schema)
        if not (isinstance(schema, dict) and schema.get("type") == "array"):
            item: Any = {"description": schema} if isinstance(schema, str) else schema or {}
            schema = {"type": "array", "items": item}
        goal = await ctx.variables.render(self.loop_variable_reference or "")
        if standing := await ctx.system_prompt():
            goal += f"\nStanding instructions: {standing}"
        job = Job(goal, data_schema=schema, kind="extraction", replays=not ctx.spec.disable_cache)
        job.max_steps = ctx.spec.max_steps or job.max_steps
        result = await drive.run(ctx, job)
        if result.status != "completed":
            reason = f"The list was not read off the page: {result.failure_reason}"
            raise GoferError.of(result.failure_category or "", reason)
        return list(result.output)


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, dict) and "extracted_information" in value:
        if value.get("failure_reason"):
            raise InvalidError(f"The block that gives the list failed: {value['failure_reason']}")
        value = dict(value)["extracted_information"]
    if isinstance(value, dict) and isinstance(value.get("results"), list):
        value = value["results"]
    if isinstance(value, str) and value.lstrip().startswith("["):
        value = json_input.parse(value, "The loop's list")
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]
