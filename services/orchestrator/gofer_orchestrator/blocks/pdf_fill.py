from pathlib import PurePosixPath
from typing import Any, Literal

from pydantic import Field

from gofer_common.contracts.agent import BlockResult
from gofer_orchestrator.blocks.base import Json, Text, completed
from gofer_orchestrator.blocks.llm_key import WithLlmKey
from gofer_orchestrator.context import Context
from gofer_orchestrator.documents import filling, workspace


class PdfFill(WithLlmKey):
    """PDF Fill: fills in a PDF form, and saves the copy among the run's files."""

    block_type: Literal["pdf_fill"] = "pdf_fill"
    file_url: Text = Field(min_length=1)
    """The form: an upload, a web address, or the `file_path` of one of the run's files."""
    prompt: Text = Field(min_length=1)
    """How to fill it in. It may hold values too."""
    payload: Json = None
    """The values, in any shape. The model matches them to the fields."""

    async def run(self, ctx: Context) -> BlockResult:
        return completed(await ctx.remember(lambda: self._fill(ctx)))

    async def _fill(self, ctx: Context) -> dict[str, Any]:
        prompt = await ctx.variables.render(self.prompt)
        payload = await ctx.variables.render_json(self.payload)
        async with workspace.opened(ctx, self.file_url) as space:
            chosen = await filling.choose(ctx, await space.do("describe"), prompt, payload)
            if not chosen.fields:
                raise space.fault("has no field for anything in the prompt or the payload")
            filled = await space.do("fill", values=chosen.fields)
            name = f"{PurePosixPath(space.name).stem}_filled.pdf"
            file = ctx.describe(await space.save(ctx, filled["file"], name))
        return {
            "file_path": file["file_path"],
            "file_name": file["filename"],
            "file_size": file["file_size"],
            "fields": filled["fields"],
            "unplaced": chosen.unplaced,
            "downloaded_files": [file],
        }
