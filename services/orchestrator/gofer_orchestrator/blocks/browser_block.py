"""What the blocks that drive the browser by a goal have in common."""

from typing import Annotated, Any

from pydantic import Field

from gofer_common.contracts.agent import BlockResult, EngineName
from gofer_common.contracts.browser import ORIGINAL_NAME
from gofer_orchestrator.blocks.base import Block, OptionalText, Templated
from gofer_orchestrator.context import Context
from gofer_orchestrator.engine import drive
from gofer_orchestrator.engine.job import Job
from gofer_orchestrator.routines.wording import Wording

FileName = Annotated[str | None, Templated(extra_names=("original_filename",))]
_CRITERIA = {"complete_if": "It is done when", "stop_if": "Stop if"}


class BrowserBlock(Block):
    url: OptionalText = None
    """Where to start. Blank, it goes on from the current page."""
    title: str | None = None
    """A name for people."""
    engine: EngineName | None = None
    """See [Engines](engines.md). Unset, `skyvern-3.0`."""
    engine_pinned: bool = False
    """Without this, `skyvern-1.0` counts as unset: clients send it when the user chose nothing."""
    max_steps_per_run: int = Field(default=10, ge=1, le=500)
    """The most model replies for this block."""
    max_retries: int = Field(default=0, ge=0, le=10)
    """Further tries after a failure. A try never sends again what an earlier one sent."""
    totp_identifier: OptionalText = None
    """The address or number that [pushed codes](credentials.md#pushed-codes) name."""
    totp_verification_url: OptionalText = None
    """Asked for a one-time code. Either setting, if blank, is the run's or the agent's."""
    disable_cache: bool = False
    """Always ask the model, instead of replaying a routine."""

    @property
    def may_open_page(self) -> bool:
        return True

    async def pursue(
        self, ctx: Context, *goal: str | None, download_name: str | None = None, **job: Any
    ) -> BlockResult:
        """`goal` is the goal's paragraphs, as templates. `job` are further fields of the Job."""
        criteria = (f"{words}: {job[name]}" for name, words in _CRITERIA.items() if job.get(name))
        wording = await self._wording(ctx, [*filter(None, goal), *criteria])
        if download_name:
            original = {"original_filename": ORIGINAL_NAME}
            job["download_name"] = await ctx.variables.render(download_name, extra=original)
        job["max_steps"] = ctx.spec.max_steps or job.get("max_steps", self.max_steps_per_run)
        chosen = self.engine != "skyvern-1.0" or self.engine_pinned
        job.setdefault("engine", (chosen and self.engine) or "skyvern-3.0")
        job.setdefault("replays", True)
        job["replays"] &= not (self.disable_cache or ctx.spec.disable_cache)
        written_url = ctx.variables.by_key(self.url or "")
        prepared = Job(
            goal=wording.text,
            skeleton=wording.skeleton,
            inputs=wording.inputs,
            url=await ctx.variables.render_url(self.url) if self.url else None,
            written_url=written_url if "{" in written_url and not ctx.spec.is_task else "",
            error_code_mapping=await ctx.error_codes(),
            retries=self.max_retries,
            on_given_page=bool(ctx.spec.tab),
            **job,
        )
        return await as_task_output(ctx, await self.drive(ctx, prepared))

    async def drive(self, ctx: Context, job: Job) -> BlockResult:
        return await drive.run(ctx, job)

    async def _wording(self, ctx: Context, paragraphs: list[str]) -> Wording:
        wording, standing = Wording(), ctx.definition.workflow_system_prompt
        for paragraph in paragraphs:
            if ctx.spec.is_task:
                wording.add_text(paragraph)
            else:
                await wording.add_template(ctx.variables, paragraph)
        if listed := await ctx.variables.listed_inputs():
            wording.add_values(listed)
        if standing and not self.ignore_workflow_system_prompt:
            await wording.add_template(ctx.variables, f"Standing instructions: {standing}")
        return wording


async def as_task_output(ctx: Context, result: BlockResult) -> BlockResult:
    """Wrap the extracted data in the output that all browser blocks share."""
    files = await ctx.downloads()
    result.output = {
        "task_id": ctx.row.id,
        **result.model_dump(include={"status", "failure_reason", "failure_category", "errors"}),
        "extracted_information": result.output,
        "downloaded_files": files,
        "downloaded_file_urls": [file["url"] for file in files],
    }
    return result
