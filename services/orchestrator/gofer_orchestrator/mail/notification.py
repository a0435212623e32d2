"""The email that tells reviewers of an approval. It is tried once, and never fails its block."""

import html
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from gofer_common import links
from gofer_common.contracts.browser import Outcome
from gofer_common.errors import GoferError, SupersededError
from gofer_common.tables import JournalEntry, Pause
from gofer_orchestrator.commits import UnknownOutcomeError
from gofer_orchestrator.context import Context
from gofer_orchestrator.journal import outcome_of
from gofer_orchestrator.mail import sending
from gofer_orchestrator.mail.letter import Letter

_KIND = "notification"


async def send_once(ctx: Context, pause: Pause, write: Callable[[], Awaitable[Letter]]) -> None:
    """Not by `commits.once`, whose question about a lost answer would hold up the approval."""
    if _entry(ctx, pause):
        return
    entry = await ctx.journal.intend(_KIND, "Email the reviewers", started=True)
    try:
        letter = await write()
        letter = replace(letter, footer=_footer(ctx, pause, letter.is_html))
        outbox = await sending.platform_outbox(ctx.platform, letter.sender)
        sent = await (await sending.prepare(ctx, outbox, letter)).send()
    except SupersededError:
        raise
    except (GoferError, UnknownOutcomeError) as error:
        outcome, note = Outcome(error=str(error)), _failure(str(error))
    else:
        outcome, note = Outcome(value=await ctx.pack(sent)), sent["note"]
    await ctx.journal.conclude(entry, outcome)
    if note:
        await ctx.tell(note)


async def report(ctx: Context, pause: Pause) -> Any:
    entry = _entry(ctx, pause)
    outcome = outcome_of(entry) if entry else Outcome(error="the question was answered first")
    if outcome.error:
        return {"success": False, "note": _failure(outcome.error)}
    packed: Any = outcome.value
    return await ctx.unpack(packed)


def _entry(ctx: Context, pause: Pause) -> JournalEntry | None:
    """A retry of the run asks anew, and so notifies anew."""
    mine = (e for e in ctx.journal.entries if e.kind == _KIND and e.created_at >= pause.created_at)
    return next(mine, None)


def _failure(cause: str) -> str:
    return f"The email to the reviewers failed: {cause.rstrip('.')}."


def _footer(ctx: Context, pause: Pause, is_html: bool) -> str:
    url = links.pause_url(ctx.platform.settings, pause)
    invitation = f"Review the run {ctx.run.id}"
    if not is_html:
        return f"\n\n{pause.question}\n\n{invitation}:\n{url}\n"
    instructions = html.escape(pause.question).replace("\n", "<br>")
    return f'<hr><p><a href="{html.escape(url)}">{invitation}</a></p><p>{instructions}</p>'
