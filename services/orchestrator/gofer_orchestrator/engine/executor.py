"""Runs one action under the journal. Live and replayed actions both come through here."""

import re
from typing import Any

from gofer_common.contracts import browser
from gofer_common.contracts.actions import AnyAction, Fill
from gofer_common.contracts.browser import Outcome
from gofer_common.tables import JournalEntry
from gofer_orchestrator.engine.job import Workbench
from gofer_orchestrator.journal import outcome_of

_PLACEHOLDER = re.compile(r"\{\{[\w.]+\}\}")
_SHOWN_CHARS = 80


async def execute(
    bench: Workbench,
    action: AnyAction,
    element: str,
    *,
    step: int = 0,
    reasoning: str = "",
    replayed: bool = False,
    repeatable: bool = False,
    again: bool = False,
    **options: Any,
) -> JournalEntry:
    """`options` are further fields of the Act command."""
    journal = bench.journal
    entry = await journal.intend(
        action.do,
        summarize(action, element, concealed=element.startswith("password")),
        step=step,
        reasoning=reasoning,
        may_commit=action.may_commit and not repeatable,
        replayed=replayed,
    )
    # Only its author may ask for a commit again: never a repair, and never a later attempt.
    forbidden = [
        outcome_of(earlier).fingerprint
        for earlier in journal.commits
        if not (earlier.epoch == entry.epoch and earlier.replayed == replayed and again)
    ]
    outcome = await bench.browser.call(
        browser.ACT, command_id=entry.id, action=action, forbidden=forbidden, **options
    )
    entry.summary = summarize(action, outcome.element or element, outcome.concealed)
    await journal.conclude(entry, outcome, committed=outcome.sent and not repeatable)
    return entry


def summarize(action: AnyAction, element: str, concealed: bool) -> str:
    fields = action.model_dump(exclude={"do", "ref"}, exclude_defaults=True)
    if isinstance(action, Fill) and concealed and not _PLACEHOLDER.fullmatch(action.text):
        fields["text"] = "(hidden)"
    details = [_detail(name, value) for name, value in fields.items()]
    return " ".join(filter(None, (action.do, element, *details)))


def _detail(name: str, value: object) -> str:
    if isinstance(value, bool | int):
        return f"{name}={str(value).lower()}"
    text = " ".join((", ".join(value) if isinstance(value, list) else str(value)).split())
    if name == "url":
        return text[:300]
    return f'"{text[:_SHOWN_CHARS]}{"…" if len(text) > _SHOWN_CHARS else ""}"'


def history_line(entry: JournalEntry) -> str:
    """What the model is told of an action."""
    outcome = outcome_of(entry)
    return " ".join([f"- {entry.summary}", *_consequences(entry, outcome), *outcome.notes])


def _consequences(entry: JournalEntry, outcome: Outcome) -> list[str]:
    said = ["(submitted)"] if entry.committed else []
    if outcome.rejected:
        said.append(f"The site answered HTTP {outcome.rejected}.")
    said += [f'Downloaded "{name}".' for name in outcome.downloads]
    if outcome.error:
        said.append(f"FAILED: {outcome.error}")
    if outcome.category == "repeat" and not entry.replayed:
        said.append('If you sent it yourself and the task needs it twice, add "again":true.')
    return said
