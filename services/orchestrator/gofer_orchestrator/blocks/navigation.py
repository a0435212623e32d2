"""Browser Task, in its three wire types."""

from typing import Any, Literal

from pydantic import Field, model_validator

from gofer_common.contracts.agent import BlockResult
from gofer_orchestrator.blocks.base import OptionalText, Schema, Text
from gofer_orchestrator.blocks.browser_block import BrowserBlock, FileName
from gofer_orchestrator.context import Context


class _GoalBlock(BrowserBlock):
    complete_criterion: OptionalText = None
    """When the block is done."""
    terminate_criterion: OptionalText = None
    """When the block should give up."""
    complete_verification: bool = True
    """Success is always checked, whatever this says."""
    include_action_history_in_verification: bool = False
    """The check always sees the actions, whatever this says."""
    complete_on_download: bool = False
    """The block is done as soon as a file has been downloaded."""
    download_suffix: FileName = None
    """A name for downloaded files; the extension stays. May use `original_filename`."""

    async def work(self, ctx: Context, *goal: str | None, **job: Any) -> BlockResult:
        return await self.pursue(
            ctx,
            *goal,
            complete_if=self.complete_criterion,
            stop_if=self.terminate_criterion,
            download_name=self.download_suffix,
            **job,
        )


class Navigation(_GoalBlock):
    """Browser Task: works towards a plain-language goal."""

    block_type: Literal["navigation"] = "navigation"
    navigation_goal: Text = Field(min_length=1)
    """What to do."""

    async def run(self, ctx: Context) -> BlockResult:
        kind = "download" if self.complete_on_download else "task"
        return await self.work(ctx, self.navigation_goal, kind=kind)


class Task(_GoalBlock):
    """Browser Task, the older form: works towards a goal, extracts data, or both."""

    block_type: Literal["task"] = "task"
    navigation_goal: OptionalText = None
    """What to do."""
    data_extraction_goal: OptionalText = None
    """What to return afterwards."""
    data_schema: Schema = None
    """The shape of the data: a JSON Schema, an example or a description."""

    @model_validator(mode="after")
    def _has_work(self) -> "Task":
        if not (self.navigation_goal or self.data_extraction_goal):
            raise ValueError("a task needs a navigation_goal or a data_extraction_goal")
        return self

    async def run(self, ctx: Context) -> BlockResult:
        wanted = self.data_extraction_goal
        schema = await ctx.variables.render_schema(self.data_schema)
        kind = "task" if self.navigation_goal else "extraction"
        return await self.work(
            ctx,
            self.navigation_goal,
            wanted and f"Return as data: {wanted}",
            data_schema=schema or (wanted and "any JSON"),
            kind="download" if self.complete_on_download and not (wanted or schema) else kind,
        )


class TaskV2(BrowserBlock):
    """Browser Task v2: a prompt for the planner (`skyvern-2.0`), with a summary in the output."""

    block_type: Literal["task_v2"] = "task_v2"
    prompt: Text = Field(min_length=1)
    """What to do."""
    max_steps: int = Field(default=25, ge=1, le=500)
    """The most model replies for this block."""
    max_iterations: int = Field(default=50, ge=1, le=500)
    """A second limit on model replies; the lower of the two counts."""

    async def run(self, ctx: Context) -> BlockResult:
        steps = min(self.max_steps, self.max_iterations)
        result = await self.pursue(ctx, self.prompt, max_steps=steps, engine="skyvern-2.0")
        proven = "; ".join(evidence.value for evidence in result.evidence)
        result.output["summary"] = result.failure_reason or proven
        return result
