"""One action that was decided on a page, by the model or by a caller who drives: guards first."""

from gofer_common.contracts.browser import Observation, Outcome
from gofer_common.tables import JournalEntry
from gofer_orchestrator.engine import sign_in
from gofer_orchestrator.engine.executor import perform, summarize
from gofer_orchestrator.engine.guards import Guards
from gofer_orchestrator.engine.job import Workbench
from gofer_orchestrator.engine.reply import Move
from gofer_orchestrator.routines.binding import spellings


async def make(
    bench: Workbench, guards: Guards, page: Observation, move: Move, step: int, reasoning: str
) -> JournalEntry:
    action = move.action
    element = page.elements.get(action.ref or "", "")
    if sign_in.SIGN_IN.search(element) and sign_in.pending(bench.journal.entries):
        move.repeatable = True
    if refusal := guards.refusal(move, page):
        summary = summarize(action, element, element.startswith("password"))
        entry = await bench.journal.intend(action.do, summary, step=step, reasoning=reasoning)
        await bench.journal.conclude(entry, Outcome(error=refusal, category="refused"))
        return entry
    declared = bench.job.values_of(move.inputs).values()
    return await perform(
        bench,
        action,
        element,
        step=step,
        reasoning=reasoning,
        repeatable=move.repeatable,
        again=move.again,
        aside=move.aside,
        named=" ; ".join(text for value in declared for text in spellings(value[:200])),
        rule=move.rule if action.ref else None,
    )
