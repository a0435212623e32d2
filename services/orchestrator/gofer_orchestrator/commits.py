"""Never twice: sending something once, and finding out what became of an interrupted action."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from sqlmodel import col, update

from gofer_common.contracts import browser
from gofer_common.contracts.browser import Outcome
from gofer_common.errors import GoferError, SessionLostError
from gofer_common.tables import JournalEntry
from gofer_orchestrator import sessions, waiting
from gofer_orchestrator.context import Context
from gofer_orchestrator.journal import outcome_of

CONFIRMED = "A person confirmed that this reached the site."
_ANSWER_WITHIN_S = 24 * 3600


class UnknownActionError(GoferError):
    category = "unknown_action"


class UnknownOutcomeError(Exception):
    """For `send` to raise when its request has left, and no answer came."""


@dataclass(frozen=True)
class Sent:
    value: Any  # any JSON; None if it is only known, from a person, that it was sent
    rejected: int | None = None  # the error status that it was answered with
    earlier: bool = False  # it was sent by an earlier try


async def once(ctx: Context, kind: str, summary: str, send: Callable[[], Awaitable[Sent]]) -> Sent:
    """Call `send`, unless this block run has. A GoferError from it says that nothing was sent."""
    journal = ctx.journal
    if journal.commits:
        outcome = outcome_of(journal.commits[-1])
        packed: Any = outcome.value
        return Sent(await ctx.unpack(packed), outcome.rejected, earlier=True)
    entry = await journal.intend(kind, summary, may_commit=True, started=True)
    try:
        sent = await send()
    except UnknownOutcomeError as error:
        await journal.conclude(entry, Outcome(error=str(error), category="unknown"))
        await resolve(ctx)
        raise  # not reached: the question is new, so `resolve` waits
    except GoferError as error:
        await journal.conclude(entry, Outcome(error=str(error), category=error.category))
        raise
    outcome = Outcome(sent=True, rejected=sent.rejected, value=await ctx.pack(sent.value))
    await journal.conclude(entry, outcome, committed=True)
    return sent


async def resolve(ctx: Context) -> None:
    """Settle what an earlier try left open. Returns only once no action is unknown."""
    for entry in ctx.journal.entries:
        if entry.state in ("intended", "started"):
            outcome = await _recall(ctx, entry)
            await ctx.journal.conclude(
                entry, outcome, committed=outcome.sent and not entry.repeatable
            )
        if entry.state == "unknown":
            await _ask(ctx, entry)


async def _recall(ctx: Context, entry: JournalEntry) -> Outcome:
    for session in await sessions.of_lane(ctx.platform, ctx.run.org_id, ctx.lane, ctx.row.epoch):
        try:
            recalled = await session.call(browser.RECALL, command_id=entry.id)
        except SessionLostError:
            continue
        if recalled.outcome:
            return recalled.outcome
    # A worker marks an action as started before it acts. Taking that chance away settles it.
    never_started = await ctx.platform.db.execute(
        update(JournalEntry)
        .where(col(JournalEntry.id) == entry.id, col(JournalEntry.state) == "intended")
        .values(state="failed")
        .returning(col(JournalEntry.id))
    )
    if never_started.first():
        return Outcome(error="it was interrupted, and has to be done again")
    started = await ctx.platform.db.get(JournalEntry, entry.org_id, entry.id, "action")
    lost = {"error": "it was interrupted, and its outcome is lost", "category": "unknown"}
    return outcome_of(started).model_copy(update=lost)


async def _ask(ctx: Context, entry: JournalEntry) -> None:
    outcome = outcome_of(entry)
    action = f"{entry.summary}{f' on {outcome.url}' if outcome.url else ''}"
    if item := await ctx.variables.load(["current_value"]):
        action += f", for the item {json.dumps(item['current_value'], ensure_ascii=False)[:300]}"
    question = waiting.Question(
        "unknown_action",
        f"Did this reach the site? {action} ({outcome.error}). Check the site: if it happened, the "
        "run goes on without it, and if not, it is done again.",
        "It happened",
        "It did not happen",
        _ANSWER_WITHIN_S,
        entry.id,
    )
    answer = (await waiting.ask_person(ctx.platform, ctx.row, question)).answer
    if answer not in ("yes", "no"):
        raise UnknownActionError(f"Nobody said whether this reached the site: {action}.")
    happened = answer == "yes"
    settled = Outcome(
        url=outcome.url,
        fingerprint=outcome.fingerprint,
        sent=happened,
        appeared=CONFIRMED if happened else "",
        error=None if happened else "a person says that it did not happen; it has to be done again",
    )
    await ctx.journal.conclude(entry, settled, committed=happened)
