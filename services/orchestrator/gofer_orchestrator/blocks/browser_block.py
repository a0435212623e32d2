"""What the blocks that drive the browser by a goal have in common."""

import json
from typing import Annotated, Any, Literal

from pydantic import Field

from gofer_common.contracts.agent import BlockResult
from gofer_common.contracts.browser import ORIGINAL_NAME
from gofer_orchestrator.blocks.base import Block, OptionalText, Templated
from gofer_orchestrator.context import Context
from gofer_orchestrator.engine import drive
from gofer_orchestrator.engine.job import Job

FileName = Annotated[str | None, Templated(extra_names=("original_filename",))]


class BrowserBlock(Block):
    url: OptionalText = None
    """Where to start. Blank, it goes on from the current page."""
    title: str | None = None
    """A name for people."""
    engine: Literal["skyvern-1.0", "skyvern-2.0", "skyvern-3.0"] | None = None
    """Every engine runs Gofer's one step loop."""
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

    async def pursue(
        self, ctx: Context, *goal: str | None, download_name: str | None = None, **job: Any
    ) -> BlockResult:
        """`goal` is the goal's paragraphs, as templates. `job` are further fields of the Job."""
        paragraphs = [await ctx.variables.render(each, logins=True) for each in goal if each]
        listed = await ctx.variables.listed_inputs()
        if listed:
            paragraphs.append(f"Inputs: {json.dumps(listed, ensure_ascii=False)}")
        if system := await ctx.system_prompt():
            paragraphs.append(f"Standing instructions: {system}")
        if download_name:
            original = {"original_filename": ORIGINAL_NAME}
            job["download_name"] = await ctx.variables.render(download_name, extra=original)
        job.setdefault("max_steps", self.max_steps_per_run)
        result = await drive.run(
            ctx,
            Job(
                goal="\n".join(paragraphs),
                url=await ctx.variables.render_url(self.url) if self.url else None,
                error_code_mapping=await ctx.error_codes(),
                retries=self.max_retries,
                replays=not (self.disable_cache or ctx.spec.disable_cache),
                **job,
            ),
        )
        return await as_task_output(ctx, result)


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
