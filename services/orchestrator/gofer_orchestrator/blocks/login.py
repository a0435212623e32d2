from typing import Literal

from gofer_common.contracts.agent import BlockResult
from gofer_orchestrator.blocks.base import OptionalText
from gofer_orchestrator.blocks.browser_block import BrowserBlock
from gofer_orchestrator.context import Context
from gofer_orchestrator.engine import drive, relogin, sign_in
from gofer_orchestrator.engine.executor import note
from gofer_orchestrator.engine.job import Job


class Login(BrowserBlock):
    """Login: signs in with the credential in `parameter_keys`, unless it is signed in already.

    A wrong password is sent once. If the session expires in a later block, it signs in again.
    See [Signing in](signing-in.md).
    """

    ignored_keys = frozenset({"include_action_history_in_verification", "skip_saved_profile"})

    block_type: Literal["login"] = "login"
    navigation_goal: OptionalText = None
    """Anything that it needs to know beyond the credential."""
    complete_criterion: OptionalText = None
    """When it is signed in."""
    terminate_criterion: OptionalText = None
    """When it should give up."""

    async def run(self, ctx: Context) -> BlockResult:
        while True:
            result = await self.pursue(
                ctx,
                self.navigation_goal or "Sign in.",
                complete_if=self.complete_criterion,
                stop_if=self.terminate_criterion,
                kind="login",
            )
            if result.failure_category != "login_rejected" or not await self._fall_back(ctx):
                return result

    async def drive(self, ctx: Context, job: Job) -> BlockResult:
        result = await drive.run(ctx, job)
        if result.status == "completed":
            await relogin.remember(ctx, job)
        return result

    async def _fall_back(self, ctx: Context) -> bool:
        """Take up the next of the parameter's fallback credentials, if there is one."""
        tried = dict(ctx.variables.logins)
        await ctx.variables.load(tried)
        now = dict(ctx.variables.logins)
        if now == tried or not ctx.session or {*now.values()} & {*await sign_in.rejected(ctx)}:
            return False
        await note(ctx.journal, sign_in.NEW_CREDENTIAL, "Go on with a fallback credential")
        await ctx.session.begin(ctx.session.begun | {"logins": now})
        return True
