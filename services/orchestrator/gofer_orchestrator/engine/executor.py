"""Runs one action under the journal. Live and replayed actions both come through here."""

import re
from typing import TYPE_CHECKING, Any

from gofer_common.contracts import browser
from gofer_common.contracts.actions import AnyAction, BlockAction, Fill, Goto, PrintPage
from gofer_common.contracts.browser import Outcome
from gofer_common.errors import GoferError, UnavailableError
from gofer_common.tables import JournalEntry
from gofer_orchestrator.browser import Browser
from gofer_orchestrator.engine import sign_in
from gofer_orchestrator.journal import Journal, outcome_of

if TYPE_CHECKING:
    from gofer_orchestrator.engine.job import Workbench

_PLACEHOLDER = re.compile(r"\{\{[\w.]+\}\}")
_SHOWN_CHARS = 80


async def execute(
    journal: Journal,
    session: Browser,
    action: AnyAction | BlockAction,
    element: str,
    *,
    summary: str | None = None,
    step: int = 0,
    reasoning: str = "",
    replayed: bool = False,
    repeatable: bool = False,
    again: bool = False,
    **options: Any,
) -> JournalEntry:
    """`again` lets it repeat a commit of this same try. `options` are further fields of Act."""
    entry = await journal.intend(
        action.do,
        summary or summarize(action, element, concealed=element.startswith("password")),
        step=step,
        reasoning=reasoning,
        may_commit=action.may_commit and not repeatable,
        repeatable=repeatable,
        replayed=replayed,
    )
    forbidden = [
        outcome_of(earlier).fingerprint
        for earlier in journal.commits
        if not again or earlier.position <= journal.settled
    ]
    outcome = await session.call(
        browser.ACT,
        command_id=entry.id,
        action=action,
        repeatable=repeatable,
        again=again,
        forbidden=forbidden,
        **options,
    )
    entry.summary = summary or summarize(action, outcome.element or element, outcome.concealed)
    await journal.conclude(entry, outcome, committed=outcome.sent and not repeatable)
    if entry.state == "unknown":
        raise UnavailableError(f"{entry.summary}: {outcome.error}.")  # the next try asks a person
    return entry


async def perform(
    bench: "Workbench", action: AnyAction, element: str, **options: Any
) -> JournalEntry:
    """An action of the model or of a routine, which may be part of a sign-in."""
    if isinstance(action, Fill):
        for login in sign_in.PASSWORD.findall(action.text):
            await sign_in.check(bench.ctx, login)
    signs_in = action.may_commit and bool(sign_in.pending(bench.journal.entries))
    return await execute(
        bench.journal, bench.browser, action, element, signs_in=signs_in, **options
    )


async def note(
    journal: Journal, kind: str, summary: str, error: str | None = None, **fields: Any
) -> JournalEntry:
    """An entry that is no action on the page: a plan, a verdict, a question, an ending."""
    entry = await journal.intend(kind, summary, **fields)
    await journal.conclude(entry, Outcome(error=error))
    return entry


async def open_url(journal: Journal, session: Browser, url: str, replayed: bool = False) -> None:
    entry = await execute(journal, session, Goto(url=url), "", replayed=replayed)
    if (outcome := outcome_of(entry)).error:
        raise GoferError.of(outcome.category or "", outcome.error)


def summarize(action: AnyAction | BlockAction, element: str, concealed: bool) -> str:
    fields = action.model_dump(exclude={"do", "ref", "headings"}, exclude_defaults=True)
    if isinstance(action, Fill) and concealed and not _PLACEHOLDER.fullmatch(action.text):
        fields["text"] = "(hidden)"
    if isinstance(action, PrintPage):
        fields = {"filename": action.filename}
    details = [_detail(name, value) for name, value in fields.items()]
    return " ".join(filter(None, (action.do, element, *details)))


def _detail(name: str, value: object) -> str:
    if isinstance(value, bool | int):
        return f"{name}={str(value).lower()}"
    if isinstance(value, float):
        return f"{name}={value:g}"
    if name == "to_ref":
        return f"to [{value}]"
    if isinstance(value, list):
        return ", ".join(_detail(name, item) for item in value[:20])
    text = " ".join(str(value).split())
    if name == "url":
        return text[:300]
    return f'"{text[:_SHOWN_CHARS]}{"…" if len(text) > _SHOWN_CHARS else ""}"'


def history_line(entry: JournalEntry, with_effect: bool = False) -> str:
    """What the model is told of an action."""
    outcome = outcome_of(entry)
    said = [f"- {entry.summary}", *_consequences(entry, outcome), *outcome.notes]
    if with_effect and entry.committed and outcome.appeared:
        said.append(f'Then shown: "{" / ".join(outcome.appeared.splitlines())}"')
    return " ".join(said)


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
