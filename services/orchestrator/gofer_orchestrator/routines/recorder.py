"""Turns what a run did into a routine, up to the first step that can't be derived."""

import re
from pathlib import PurePosixPath
from urllib.parse import urljoin

from gofer_common import places, quotes
from gofer_common.certainty import UndecidedError
from gofer_common.contracts.actions import AnyAction, Fill, Goto, Select
from gofer_common.contracts.browser import Outcome
from gofer_common.contracts.routine import MAX_STEPS, Effect, Finish, Routine, Step
from gofer_common.tables import JournalEntry
from gofer_orchestrator.engine.evidence import Findings
from gofer_orchestrator.engine.executor import summarize
from gofer_orchestrator.engine.job import Workbench
from gofer_orchestrator.engine.reply import Done, Move
from gofer_orchestrator.journal import outcome_of
from gofer_orchestrator.routines import extractor

_MAX_LINE = 500
_NOTHING_TO_DERIVE = ("scroll", "back", "wait")


class Recorder:
    def __init__(self, bench: Workbench) -> None:
        self.steps: list[Step] = []
        self.live_because: str | None = None
        self._bench = bench
        self._finish: Finish | None = None

    @property
    def routine(self) -> Routine | None:
        """None if there is nothing that a replay could save."""
        if not (self.steps or self._finish):
            return None
        return Routine(
            task=self._bench.job.routine_task,
            steps=self.steps,
            finish=self._finish,
            live_because=self.live_because,
        )

    def add(self, move: Move, outcome: Outcome) -> None:
        harmless = not outcome.performed or (outcome.category == "declined" and not outcome.sent)
        if self.live_because or (outcome.error and harmless):
            return
        if why := self._underivable(move, outcome):
            summary = summarize(move.action, outcome.element, outcome.concealed)
            self.live_because = f"{summary} needs the model: {why}"
            return
        self.steps.append(
            Step(
                page=places.pattern(outcome.url, self._bench.job.home),
                action=self._portable(move.action, outcome.url),
                target=outcome.target,
                repeatable=move.repeatable,
                effect=effect_of(outcome, move.action, move.repeatable),
            )
        )

    async def finish(self, done: Done, findings: Findings) -> None:
        if self.live_because:
            return
        try:
            self._finish = await self._learn_finish(done, findings)
        except UndecidedError as error:
            self.live_because = f"finishing needs the model: {error}"

    def finish_by_effect(self, acted: list[JournalEntry]) -> None:
        """For a job that ends with its actions, or with its file."""
        if not self.live_because:
            names = [name for entry in acted for name in outcome_of(entry).downloads]
            self._finish = Finish(page="", files=extensions(names), fresh=False, acted=True)

    def _underivable(self, move: Move, outcome: Outcome) -> str | None:
        action = move.action
        if outcome.error or outcome.rejected:
            return "it failed in the run that this was learned from"
        if len(self.steps) >= MAX_STEPS:
            return f"a routine has at most {MAX_STEPS} steps"
        if not move.derivable and action.do not in _NOTHING_TO_DERIVE:
            return f"it depends on the {'date' if move.source == 'date' else 'page'}"
        if (action.ref or action.by_sight) and outcome.target is None:
            return outcome.not_durable or "its element can't be described"
        # A check on what the model declared: a year or an id that isn't in the task came elsewhere.
        given = re.sub(r"\D", "", f"{self._bench.job.goal} {self._bench.job.home}")
        if any(digits not in given for digits in re.findall(r"\d{3,}", _value_of(action))):
            return "its value holds a number that the task doesn't give"
        return None

    def _portable(self, action: AnyAction, page_url: str) -> AnyAction:
        if isinstance(action, Goto):
            url, home = urljoin(page_url, action.url), places.origin(self._bench.job.home or "")
            return Goto(url=url.removeprefix(home) if places.origin(url) == home else url)
        return action.model_copy(update={"ref": None})

    async def _learn_finish(self, done: Done, findings: Findings) -> Finish:
        job = self._bench.job
        if not done.derivable or done.code:
            raise UndecidedError("it takes a judgement of the page")
        if job.kind == "action":
            raise UndecidedError("there was nothing to do")
        if done.changed and not findings.fresh:
            raise UndecidedError("the page doesn't confirm the change")
        learned, shown = None, {}
        if done.data is not None:
            learned, record = await extractor.learn(
                self._bench.browser, done.data, done.labels, done.rule
            )
            shown = record.shown
        telling = [each for each in findings.evidence if each.fresh or not findings.fresh]
        # Whole lines, since the words around a quote may reverse it: "Not approved".
        quoted = [line for each in telling for line in findings.lines.get(each.value, [])]
        texts = [line for line in dict.fromkeys(quoted) if len(line) <= _MAX_LINE]
        if done.changed:
            texts = [_generalized(text, job.goal, shown) for text in texts]
        elif learned or findings.files:
            texts = []  # they were today's data; the record and the files are read afresh
        url = any(each.kind == "url" for each in telling)
        texts = [text for text in texts if re.search(r"[^\W\d]", re.sub(r"\{.*?\}", "", text))]
        if not (texts or url or findings.files or (learned and not done.changed)):
            raise UndecidedError("its evidence would differ on another day")
        return Finish(
            page=places.pattern(findings.url, job.home),
            quotes=texts,
            url=url,
            files=extensions(findings.files),
            fresh=findings.fresh and bool(texts or url),
            extractor=learned,
        )


def effect_of(outcome: Outcome, action: AnyAction, repeatable: bool) -> Effect:
    return Effect(
        navigates=outcome.navigated and action.do != "wait",
        downloads=len(outcome.downloads),
        commits=outcome.sent and not repeatable,
    )


def extensions(names: list[str]) -> list[str]:
    return sorted(PurePosixPath(name).suffix.lower() for name in names)


def _value_of(action: AnyAction) -> str:
    match action:
        case Fill():
            return action.text
        case Select():
            return str(action.option)
        case Goto():
            return action.url.removeprefix(places.origin(action.url))
    return ""


def _generalized(quote: str, goal: str, shown: dict[str, str]) -> str:
    """A receipt's number differs each time; one that the task gives does not."""
    quote = re.sub(r"[{}]", " ", quote)
    for name, text in sorted(shown.items(), key=lambda field: -len(field[1])):
        if len(text) > 2 and not quotes.occurrences(text, goal):
            quote = quote.replace(text, f"{{{name}}}")
    return quotes.VARYING.sub(
        lambda match: match[0] if quotes.occurrences(match[0], goal) else quotes.WILDCARD, quote
    )
