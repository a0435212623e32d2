from typing import Literal

from pydantic import Field

from gofer_common.contracts.agent import BlockResult
from gofer_orchestrator.blocks.base import OptionalText, Text
from gofer_orchestrator.blocks.browser_block import BrowserBlock, FileName
from gofer_orchestrator.context import Context


class Action(BrowserBlock):
    """Browser Action: does one thing on the page, such as a click."""

    block_type: Literal["action"] = "action"
    navigation_goal: Text = Field(min_length=1)
    """The one thing to do."""
    selector: OptionalText = None
    """A CSS or XPath selector for the element. The model is told which control it matches."""
    ai_fallback: Literal["fallback", "proactive"] = "fallback"
    """`proactive` ignores the selector."""
    complete_on_download: bool = False
    """The action must download a file."""
    download_suffix: FileName = None
    """A name for downloaded files; the extension stays. May use `original_filename`."""

    async def run(self, ctx: Context) -> BlockResult:
        selector = self.selector if self.ai_fallback == "fallback" else None
        return await self.pursue(
            ctx,
            self.navigation_goal,
            kind="download" if self.complete_on_download else "action",
            selector=selector and await ctx.variables.render(selector),
            download_name=self.download_suffix,
        )
