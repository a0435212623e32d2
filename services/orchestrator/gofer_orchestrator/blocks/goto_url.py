from typing import Literal

from pydantic import Field

from gofer_common.contracts.agent import BlockResult, Evidence
from gofer_common.places import origin
from gofer_orchestrator.blocks.base import Block, Text
from gofer_orchestrator.blocks.browser_block import as_task_output
from gofer_orchestrator.context import Context
from gofer_orchestrator.engine import relogin
from gofer_orchestrator.engine.executor import open_url


class GotoUrl(Block):
    """Go to URL: opens a page, with no model."""

    block_type: Literal["goto_url"] = "goto_url"
    url: Text = Field(min_length=1)
    """The address."""

    @property
    def may_open_page(self) -> bool:
        return True

    async def run(self, ctx: Context) -> BlockResult:
        url = await ctx.variables.render_url(self.url)
        session = await ctx.browser(needs_page=False)
        await open_url(ctx.journal, session, url)
        login = await relogin.last_login(ctx)
        # A sign-in page of another site is the next Login block's.
        if (
            login
            and origin(login.job.home or "") == origin(url)
            and await relogin.is_asked_for(session)
        ):
            await relogin.again(ctx, session, login)
            await open_url(ctx.journal, session, url)
        opened = Evidence(kind="url", value=url, fresh=True)
        return await as_task_output(ctx, BlockResult(status="completed", evidence=[opened]))
