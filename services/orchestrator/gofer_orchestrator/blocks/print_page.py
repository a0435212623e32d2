from typing import Literal

from gofer_common.contracts import actions
from gofer_common.contracts.agent import BlockResult
from gofer_common.errors import BrowserError
from gofer_orchestrator.blocks.base import Block, OptionalText, completed
from gofer_orchestrator.context import Context
from gofer_orchestrator.engine.executor import execute
from gofer_orchestrator.journal import outcome_of


class PrintPage(Block):
    """Print Page: saves the current page as a PDF among the run's files."""

    block_type: Literal["print_page"] = "print_page"
    format: Literal["A4", "Letter", "Legal", "Tabloid"] = "A4"
    """The paper size."""
    landscape: bool = False
    """Turn the paper sideways."""
    print_background: bool = True
    """Print background colours and pictures."""
    include_timestamp: bool = True
    """Print the date, title, address and page numbers in the margins."""
    custom_filename: OptionalText = None
    """The file's name. Unset, the block's label."""

    async def run(self, ctx: Context) -> BlockResult:
        name = await ctx.variables.render(self.custom_filename or self.label)
        action = actions.PrintPage(
            filename=name if name.lower().endswith(".pdf") else f"{name}.pdf",
            format=self.format,
            landscape=self.landscape,
            background=self.print_background,
            timestamp=self.include_timestamp,
        )
        if error := outcome_of(await execute(ctx.journal, await ctx.browser(), action, "")).error:
            raise BrowserError(f"The page was not printed: {error}.")
        file = (await ctx.downloads())[-1]
        return completed(
            {
                "filename": file["filename"],
                "file_path": file["file_path"],
                "size_bytes": file["file_size"],
                "downloaded_files": [file],
            }
        )
