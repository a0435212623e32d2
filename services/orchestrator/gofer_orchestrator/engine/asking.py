"""Asking a person for help. The run waits in its workflow, and its page stays open."""

from functools import partial

from gofer_common import mail_addresses, webhooks
from gofer_common.contracts.agent import AskPerson, BlockResult, FinalStatus
from gofer_common.tables import JournalEntry, Pause, Run
from gofer_orchestrator import waiting
from gofer_orchestrator.context import Context
from gofer_orchestrator.engine.executor import note
from gofer_orchestrator.mail import notification
from gofer_orchestrator.mail.letter import Letter

ASK, ANSWER = "ask", "answer"
_MAX_QUESTIONS = 10


async def ask(ctx: Context, question: str, step: int, reasoning: str) -> BlockResult | None:
    """Raises WaitingError if there is someone to ask."""
    asked = sum(entry.kind == ASK for entry in ctx.journal.entries)
    if ctx.spec.agent.ask_person is None or asked >= _MAX_QUESTIONS:
        await note(ctx.journal, "stop", f"stop: {question}", step=step, reasoning=reasoning)
        advice = "" if asked else " To have the run wait for one, set ask_person."
        return _stopped("terminated", f"A person is needed: {question}{advice}")
    await note(ctx.journal, ASK, question, step=step, reasoning=reasoning)
    return await await_answer(ctx)


async def await_answer(ctx: Context) -> BlockResult | None:
    """None once the run can go on."""
    talk = [entry for entry in ctx.journal.entries if entry.kind in (ASK, ANSWER)]
    settings = ctx.spec.agent.ask_person
    if not (talk and talk[-1].kind == ASK and settings):
        return None
    text, limit_s = talk[-1].summary, settings.timeout_seconds
    question = waiting.Question("help", text, "Carry on", "Stop the run", limit_s, talk[-1].id)
    pause = await waiting.ask_person(
        ctx.platform, ctx.row, question, partial(_notify, ctx, settings)
    )
    if pause.answer == "yes":
        await note(ctx.journal, ANSWER, pause.comment or "(they have dealt with it)")
        return None
    if pause.answer == "no":
        return _stopped("terminated", f"A person stopped the run. {pause.comment or text}")
    return _stopped("timed_out", f"Nobody answered within {limit_s} s: {text}")


def history_line(entry: JournalEntry) -> str | None:
    said = {ASK: "You asked a person", ANSWER: "The person answered"}.get(entry.kind)
    return said and f"{said}: {entry.summary}"


async def _notify(ctx: Context, settings: AskPerson, pause: Pause) -> None:
    async def letter() -> Letter:
        return Letter(
            subject=f"Help needed: {ctx.run.title}",
            body="A run is waiting for a person.",
            is_html=False,
            to=mail_addresses.parse("\n".join(settings.recipients), "recipients"),
        )

    if settings.recipients:
        await notification.send_once(ctx, pause, letter)
    since = [e for e in ctx.journal.entries if e.created_at >= pause.created_at]
    if settings.webhook_url and not any(e.kind == "webhook" and e.state == "done" for e in since):
        run = await ctx.platform.db.get(Run, ctx.run.org_id, ctx.run.id, "run")
        # One that fails is tried again when the wait next looks, within a minute.
        delivery = await webhooks.deliver(ctx.platform, run, settings.webhook_url)
        await note(ctx.journal, "webhook", "Announce the question by webhook", delivery.error)


def _stopped(status: FinalStatus, reason: str) -> BlockResult:
    return BlockResult(status=status, failure_reason=reason, failure_category="needs_person")
