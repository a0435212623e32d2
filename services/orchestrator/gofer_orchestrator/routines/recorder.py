"""Turns what a run did into a routine. What can't be derived stays a live step."""

import calendar
import re
from urllib.parse import unquote, urljoin, urlsplit

from gofer_common import places
from gofer_common.contracts.actions import AnyAction, Collect, Goto, Upload
from gofer_common.contracts.browser import Observation, Outcome
from gofer_common.contracts.routine import MAX_STEPS, Effect, Finish, LiveStep, Routine, Step
from gofer_common.page_text import quotes
from gofer_common.page_text.certainty import UndecidedError
from gofer_common.page_text.writing import SLOT
from gofer_common.tables import JournalEntry
from gofer_orchestrator.engine.evidence import Findings
from gofer_orchestrator.engine.executor import summarize
from gofer_orchestrator.engine.job import Workbench
from gofer_orchestrator.engine.reply import Done, Move
from gofer_orchestrator.journal import outcome_of
from gofer_orchestrator.routines import binding, detours, finishes
from gofer_orchestrator.routines.detours import Taken

_NOTHING_TO_DERIVE = ("scroll", "back", "wait", "collect")


class Recorder:
    def __init__(self, bench: Workbench, known: Routine | None = None) -> None:
        self.taken: list[Taken] = []
        self.finish: Finish | None = None
        self.live_because: str | None = None  # why the finish is the model's
        self.spoiled = False  # not all of the work was seen, so nothing can be learned
        self._bench = bench
        self._known = known
        self._job = bench.job
        # An input is fixed until it is known where it goes: it may have decided what was not done.
        self._explained = set(self._job.inputs) - set(known.task.fixed) if known else set()
        self._fixed: set[str] = set()

    @property
    def routine(self) -> Routine | None:
        """None if there is nothing that a replay could save."""
        job, known, finish, why = self._job, self._known, self.finish, self.live_because
        taken = list(self.taken)
        if gaps := [each.step.live for each in taken if isinstance(each.step, LiveStep)]:
            finish, why = None, "finishing needs the model: it follows a live step"
            if isinstance(taken[-1].step, LiveStep):
                why = gaps[-1]
                taken.pop()
        steps, sometimes = detours.sort_out(
            taken, finish.page if finish else None, job.kind == "login"
        )
        if known:
            sometimes += detours.dropped_sign_ins(known.steps, steps)
        sometimes = detours.merged(sometimes, known.detours if known else [])
        if self.spoiled or len(steps) > MAX_STEPS or not (steps or sometimes or finish):
            return None
        fixed = {
            n: v for n, v in job.inputs.items() if n in self._fixed or n not in self._explained
        }
        task = job.routine_task.model_copy(update={"fixed": fixed})
        return Routine(task=task, steps=steps, detours=sometimes, finish=finish, live_because=why)

    def without_bearing(self, names: list[str]) -> None:
        self._explained.update(names)

    def add(self, move: Move, outcome: Outcome, page: Observation) -> None:
        failed = outcome.error or outcome.rejected or (outcome.errors and not outcome.navigated)
        if failed and not (outcome.error and (outcome.sent or outcome.navigated)):
            return  # what the model did about it follows
        try:
            step: Step | LiveStep = self._step(move, outcome)
        except UndecidedError as why:
            summary = summarize(move.action, outcome.element, outcome.concealed)
            step = LiveStep(live=f"{summary} needs the model: {why}")
            self._explained.update(move.inputs)
            if self.taken and isinstance(self.taken[-1].step, LiveStep):
                return
        aside = move.aside and isinstance(step, Step) and bool(step.target)
        self.taken.append(Taken(step, aside, set(page.elements.values())))

    async def end_with(self, done: Done, findings: Findings) -> None:
        old = self._known.finish if self._known else None
        try:
            self.finish = await finishes.learn(self._bench, done, findings, self.place, old)
        except UndecidedError as error:
            self.live_because = f"finishing needs the model: {error}"
        if self.finish is None or any(isinstance(each.step, LiveStep) for each in self.taken):
            self._explained.update(done.inputs)
        else:
            followed = self.finish.extractor and self.finish.uses
            self._explained.update(name for name in done.inputs if name in (followed or ()))

    def end_by_effect(self, acted: list[JournalEntry]) -> None:
        """For a job that ends with its actions, or with its file."""
        names = [name for entry in acted for name in outcome_of(entry).downloads]
        self.finish = Finish(page="", files=finishes.extensions(names), fresh=False, acted=True)

    def place(self, url: str) -> str:
        """The page's pattern, with a gap for each part of its path that follows the inputs."""
        job = self._job
        pattern = places.pattern(url, job.home)
        start = places.pattern(job.home or "", job.home)
        if job.floats and pattern == start:
            return places.START_PAGE
        varying = set(start.split("/")) - set(job.written_url.split("/")) if job.floats else set()
        head, slash, path = pattern.removeprefix(home := places.origin(pattern)).partition("/")
        parts = [
            places.ANY_PART
            if part in varying - {"", "*"} or self._named_in(unquote(part))
            else part
            for part in path.split("/")
        ]
        return home + head + slash + "/".join(parts)

    def _named_in(self, text: str) -> set[str]:
        """The inputs that it holds, where the goal's own words don't give it."""
        if quotes.occurrences(text, self._job.skeleton):
            return set()
        return {name for name, value in self._job.inputs.items() if quotes.occurrences(value, text)}

    def _step(self, move: Move, outcome: Outcome) -> Step:
        action, job = move.action, self._job
        if outcome.error:
            raise UndecidedError("it failed in the run that this was learned from")
        if isinstance(action, Collect) and isinstance(outcome.value, dict):
            action = Collect.model_validate(outcome.value["source"])  # not by today's items
            move.inputs = sorted(self._named_in(action.text))
            self._fixed |= {n for n, given in job.inputs.items() if given == str(action.limit)}
        if not (move.derivable or move.aside or action.do in _NOTHING_TO_DERIVE):
            raise UndecidedError(
                f"it depends on the {'date' if 'date' in move.sources else 'page'}"
            )
        if job.stop_if and action.may_commit and outcome.sent and not move.repeatable:
            raise UndecidedError("the terminate_criterion is judged before anything is sent")
        if (action.ref or action.by_sight) and outcome.target is None:
            raise UndecidedError(outcome.not_durable or "its element can't be described")
        target = outcome.target
        if target and target.row and target.row.rule:  # to pick rows by a value is to declare it
            picked_by = [
                name for cell in target.row.rule.where.values() for name in self._named_in(cell)
            ]
            move.inputs = list(dict.fromkeys([*move.inputs, *picked_by]))
        if target and outcome.alone:  # its heading may just repeat an input that decided nothing
            near = [text for text in target.near if self._named_in(text) <= set(move.inputs)]
            target = target.model_copy(update={"near": near})
        step = Step(
            page=self.place(outcome.url),
            action=self._portable(action, outcome.url),
            target=target,
            repeatable=move.repeatable,
            effect=effect_of(outcome, action, move.repeatable),
        )
        if any(SLOT.search(text) for text in binding.texts_of(step)):
            raise UndecidedError("its text holds ${...}")
        declared = job.values_of(move.inputs)
        if isinstance(action, Upload):
            declared |= {name: value for name, value in job.inputs.items() if value in action.files}
        step = binding.generalize(step, declared)
        missing = declared.keys() - step.uses.keys()
        if missing - job.inputs.keys():
            raise UndecidedError("it isn't known how it follows from the date")
        self._check_constants(step, missing)
        self._fixed |= missing
        self._explained |= step.uses.keys()
        return step

    def _check_constants(self, step: Step, fixed: set[str]) -> None:
        """Checks what the model declared: a year or an id that the task doesn't give came from
        elsewhere, and an input that stands there undeclared may have put it there.
        """
        job = self._job
        value = " ".join(binding.texts_of(step.model_copy(update={"target": None})))
        value = re.sub(r"\{\{.*?\}\}|https?://[^/]+", " ", SLOT.sub(" ", value))
        texts = [SLOT.sub(" ", text).strip() for text in binding.texts_of(step)]
        undeclared = {name for text in texts for name in self._named_in(text)}
        undeclared |= {
            name
            for name, given in job.inputs.items()
            if any(
                t in binding.spellings(given) and not quotes.occurrences(t, job.skeleton)
                for t in texts
            )
        }
        self._fixed |= undeclared
        if fixed or undeclared:
            return
        given = f"{job.skeleton} {job.written_url}"
        if any(digits not in re.sub(r"\D", "", given) for digits in re.findall(r"\d{3,}", value)):
            raise UndecidedError("its value holds a number that the task doesn't give")
        month = job.today.month
        for name in (calendar.month_name[month], calendar.month_name[(month - 2) % 12 + 1]):
            if re.search(rf"\b{name}\b", " ".join(texts)) and name[:3].lower() not in given.lower():
                raise UndecidedError("it names a month that the task doesn't")
        if isinstance(step.action, Goto) and job.floats:
            start = set(urlsplit(job.home or "").path.split("/")) - set(job.written_url.split("/"))
            if start & set(step.action.url.split("/")) - {""}:
                raise UndecidedError("its address follows the start page's")

    def _portable(self, action: AnyAction, page_url: str) -> AnyAction:
        if isinstance(action, Goto) and not action.url.startswith("{{"):
            url, home = urljoin(page_url, action.url), places.origin(self._job.home or "")
            return Goto(url=url.removeprefix(home) if places.origin(url) == home else url)
        return action.model_copy(update={"ref": None})


def effect_of(outcome: Outcome, action: AnyAction, repeatable: bool) -> Effect:
    return Effect(
        navigates=outcome.navigated and action.do not in ("wait", "collect"),
        downloads=len(outcome.downloads),
        commits=outcome.sent and not repeatable,
    )
