"""Signing in again, as the last Login block did, when a session expires in a later block."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter
from sqlmodel import col

from gofer_common import routines
from gofer_common.contracts import browser
from gofer_common.errors import BudgetError, GoferError
from gofer_common.tables import BlockRun
from gofer_orchestrator import outputs
from gofer_orchestrator.browser import Browser
from gofer_orchestrator.context import Context
from gofer_orchestrator.engine import sign_in
from gofer_orchestrator.engine.attempt import Attempt
from gofer_orchestrator.engine.executor import note, open_url
from gofer_orchestrator.engine.job import Job, Workbench
from gofer_orchestrator.routines.replay import MismatchError

OFFER = 'If the site asks you to sign in again, reply with {"do":"sign_in"}.'
_OWN = ("run_id", "block_run_id")


class SignInError(GoferError):
    category = "signed_out"


@dataclass
class SignedIn:
    """What a Login block remembers."""

    job: Job
    begin: dict[str, Any]  # what its browser was told, such as its credentials


_SIGNED_IN = TypeAdapter(SignedIn)


async def remember(ctx: Context, job: Job) -> None:
    async def signed_in() -> Any:
        assert ctx.session
        return _SIGNED_IN.dump_python(SignedIn(job, ctx.session.begun), mode="json")

    await ctx.remember(signed_in)


async def last_login(ctx: Context) -> SignedIn | None:
    """Of this item of each loop, or from before the loop: never another item's account."""
    if not any(placed.block.block_type == "login" for placed in ctx.program.blocks.values()):
        return None
    indexes = outputs.indexes_of(ctx.row.path)
    around = [outputs.path_of(indexes[:depth]) for depth in range(len(indexes) + 1)]
    row = await ctx.platform.db.first(
        outputs.rows(ctx.run.org_id, ctx.run.id)
        .where(BlockRun.block_type == "login", BlockRun.status == "completed")
        .where(col(BlockRun.path).in_(around))
        .order_by(col(BlockRun.modified_at).desc())
    )
    return _SIGNED_IN.validate_python(await ctx.unpack(row.memo)) if row and row.memo else None


async def again(ctx: Context, session: Browser, login: SignedIn) -> None:
    """On the page that asks for it, which usually leads back to where the run was."""
    await ctx.tell("The site asks for the sign-in again.")
    job, own = login.job, session.begun
    ctx.variables.logins |= login.begin["logins"]
    await session.begin(own | {key: v for key, v in login.begin.items() if key not in _OWN})
    try:
        if job.home and not await is_asked_for(session):
            await open_url(ctx.journal, session, job.home)
        await _sign_in(Workbench(ctx, job, session))
    finally:
        with suppress(GoferError):  # what went wrong first matters more
            await session.begin(own)


async def is_asked_for(session: Browser) -> bool:
    return sign_in.is_asked_for(await session.call(browser.OBSERVE))


async def _sign_in(bench: Workbench) -> None:
    ctx, job = bench.ctx, bench.job
    known = await routines.active(ctx.platform.db, ctx.run.org_id, job.routine_task, job.inputs)
    history: list[str] = []
    acted = len(ctx.journal.entries)
    if job.replays and (replay := Attempt(bench, known, history, may_sign_in=False).replay):
        with suppress(MismatchError):
            await replay.sign_in_again()
            if len(ctx.journal.entries) > acted and not await is_asked_for(bench.browser):
                await note(ctx.journal, "done", "done: signed in again", replayed=True)
                return
    if known and not ctx.spec.agent.ai_fallback:
        raise SignInError("The session expired, and the sign-in didn't replay.")
    attempt = Attempt(bench, None, history, may_sign_in=False)
    attempt.recorder.spoiled = True
    result = await attempt.run()
    if result.failure_category == BudgetError.category:
        raise BudgetError(result.failure_reason)
    if result.status != "completed":
        raise SignInError(f"The session expired, and signing in failed: {result.failure_reason}")
