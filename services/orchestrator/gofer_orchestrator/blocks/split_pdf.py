from typing import Any, Literal

from pydantic import Field

from gofer_common.contracts.agent import BlockResult
from gofer_orchestrator.blocks.base import Text, completed
from gofer_orchestrator.blocks.llm_key import WithLlmKey
from gofer_orchestrator.context import Context
from gofer_orchestrator.documents import asking, extraction, splitting, workspace


class SplitPdf(WithLlmKey):
    """Split PDF: cuts a PDF into documents, and saves each among the run's files."""

    block_type: Literal["split_pdf"] = "split_pdf"
    file_url: Text = Field(min_length=1)
    """The PDF: an upload, a web address, or the `file_path` of one of the run's files."""
    prompt: Text = Field(min_length=1)
    """Where to cut, what to leave out, and how to name the documents."""

    async def run(self, ctx: Context) -> BlockResult:
        prompt = await ctx.variables.render(self.prompt)
        async with workspace.opened(ctx, self.file_url) as space:
            # Remembered, so that a second try saves the same files and not others beside them.
            plan = splitting.Plan(**await ctx.remember(lambda: _plan(ctx, space, prompt)))
            made = await space.do("split", documents=[each.pages for each in plan.documents])
            documents = []
            for document, file in zip(plan.documents, made, strict=True):
                name = document.name.removesuffix(".pdf")
                saved = ctx.describe(await space.save(ctx, file, f"{name}.pdf"))
                documents.append(
                    {
                        "name": name,
                        "file_name": saved["filename"],
                        "file_path": saved["file_path"],
                        "file_size": saved["file_size"],
                        "url": saved["url"],
                        "pages": document.pages,
                    }
                )
        return completed({"documents": documents, "pages_left_out": plan.pages_left_out})


async def _plan(ctx: Context, space: workspace.Workspace, prompt: str) -> dict[str, Any]:
    parsed = await asking.parse(space, only_pdf=True)
    pages = await asking.as_text(ctx, space, parsed["pages"])
    extraction.check_length(space, sum(map(len, pages)))
    plan = await splitting.plan(ctx, prompt, pages)
    if not plan.documents:
        raise space.fault("has no pages that the prompt asks for")
    return plan.model_dump()
