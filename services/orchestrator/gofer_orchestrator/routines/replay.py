"""Replays a routine with no model, checking each page, target and effect on the way."""

from collections import Counter
from contextlib import suppress

from gofer_common import places
from gofer_common.contracts import browser
from gofer_common.contracts.actions import Goto
from gofer_common.contracts.agent import BlockResult
from gofer_common.contracts.browser import Cue, Outcome
from gofer_common.contracts.routine import Detour, LiveStep, Routine, Step
from gofer_common.page_text.certainty import UndecidedError
from gofer_common.tables import JournalEntry
from gofer_orchestrator.engine import evidence, sign_in
from gofer_orchestrator.engine.executor import history_line, note, perform, summarize
from gofer_orchestrator.engine.job import Workbench
from gofer_orchestrator.journal import outcome_of
from gofer_orchestrator.routines import binding, finishes
from gofer_orchestrator.routines.detours import Taken
from gofer_orchestrator.routines.recorder import Recorder, effect_of

_TIMES_A_DETOUR = 2
_STEPS_OFFERED = 25


class MismatchError(Exception):
    """The replay can't go on. The message says where it stopped, and why."""

    def __init__(self, message: str, planned: bool = False) -> None:
        super().__init__(message)
        self.planned = planned  # the step was always the model's


class Replay:
    """What is done goes into the recorder and the history, for the model to take over from."""

    def __init__(
        self, bench: Workbench, routine: Routine, recorder: Recorder, history: list[str]
    ) -> None:
        self.position = 0  # of the next step
        self._bench = bench
        self._routine = routine
        self._recorder = recorder
        self._history = history
        self._start = self._stopped_at = len(bench.journal.entries)
        self._taken: Counter[int] = Counter()  # how often each detour was

    async def run(self) -> BlockResult:
        try:
            await self._steps()
            return await self._finish()
        except MismatchError:
            self._stopped_at = len(self._bench.journal.entries)
            raise

    async def sign_in_again(self) -> None:
        """Only the detours, for as long as one is ready."""
        while await self._detour(None):
            pass

    def offer(self) -> str:
        """The steps that the model may hand back at."""
        lines = []
        for index, step in enumerate(self._routine.steps):
            if self.position <= index < self.position + _STEPS_OFFERED:
                lines.append(f"{index + 1}. {self._describe(step)}")
        if not any(isinstance(step, Step) for step in self._routine.steps[self.position :]):
            return ""
        return (
            "The recorded steps from here on:\n" + "\n".join(lines) + "\nOnce you have dealt with "
            'what has changed, end your actions with {"do":"resume","step":N} to have step N and '
            "the rest replayed, if they are still right. Otherwise finish the task yourself."
        )

    def resume(self, number: int) -> str | None:
        """Go on from that step, or say why not."""
        steps, index = self._routine.steps, number - 1
        if not self.position <= index < len(steps) or isinstance(steps[index], LiveStep):
            return f"there is no recorded step {number} to go on from"
        skipped = [step.effect for step in steps[self.position : index] if isinstance(step, Step)]
        since = self._bench.journal.entries[self._stopped_at :]
        sent = sum(entry.committed for entry in since)
        saved = sum(len(outcome_of(entry).downloads) for entry in since)
        if sent < sum(e.commits for e in skipped) or saved < sum(e.downloads for e in skipped):
            return "that would skip a submit or a download that you haven't done"
        self.position = index
        return None

    def _describe(self, step: Step | LiveStep) -> str:
        if isinstance(step, LiveStep):
            return "(yours to do)"
        with suppress(MismatchError):
            step = self._bind(step)
        return summarize(step.action, _element(step), _element(step).startswith("password"))

    async def _steps(self) -> None:
        steps, arrived = self._routine.steps, True
        while self.position < len(steps):
            step = steps[self.position]
            if isinstance(step, LiveStep):
                await self._sign_in_if_asked()
                raise MismatchError(step.live, planned=True)
            if arrived and await self._detour(self._cue(step)):
                continue
            entry, problem = await self._take(step)
            outcome = outcome_of(entry)
            if problem and not outcome.performed and await self._detour(None):
                continue
            if problem and outcome.performed and (outcome.sent or outcome.navigated):
                effect = effect_of(outcome, step.action, step.repeatable)
                self._recorder.taken.append(Taken(step.model_copy(update={"effect": effect})))
            number = self.position + 1
            self.position += not problem or outcome.sent or outcome.navigated
            if problem:
                raise MismatchError(f"step {number}, {entry.summary}, didn't match: {problem}")
            self._recorder.taken.append(Taken(step))
            arrived = outcome.navigated or outcome.sent

    async def _finish(self) -> BlockResult:
        finish, journal = self._routine.finish, self._bench.journal
        if finish is None:
            await self._sign_in_if_asked()
            raise MismatchError(self._routine.live_because or "the routine ends here", planned=True)
        self._recorder.finish = finish
        if finish.acted:
            acted = [entry for entry in journal.entries[self._start :] if entry.state == "done"]
            return evidence.of_downloads(acted) or evidence.of_actions(acted)
        while True:
            if await self._detour(*(Cue(page=each) for each in (finish.page, *finish.other_pages))):
                continue
            try:
                result = await finishes.confirm(self._bench, finish)
                break
            except UndecidedError as error:
                if not await self._detour(None):
                    self._recorder.finish = None
                    raise MismatchError(str(error)) from None
        summary = "done: " + "; ".join(each.value for each in result.evidence)[:300]
        await note(journal, "done", summary, replayed=True)
        return result

    async def _sign_in_if_asked(self) -> None:
        while await self._detour(None, only_sign_ins=True):
            pass

    async def _detour(self, *onward: Cue | None, only_sign_ins: bool = False) -> bool:
        """Take a detour, if one is called for. With no way `onward`, look just once."""
        usable = [
            (index, detour)
            for index, detour in enumerate(self._routine.detours)
            if self._taken[index] < _TIMES_A_DETOUR and (detour.signs_in or not only_sign_ins)
        ]
        if not usable:
            return False
        cues = list(filter(None, onward))
        ranked: list[tuple[int, Detour] | Cue] = [
            *(each for each in usable if each[1].signs_in),
            *cues,
            *(each for each in usable if not each[1].signs_in),
        ]
        chosen = await self._bench.browser.call(
            browser.CHOOSE,
            cues=[
                each if isinstance(each, Cue) else self._cue(each[1].steps[0]) for each in ranked
            ],
            start_url=self._bench.job.home,
            patient=bool(cues),
        )
        if chosen.index is None or isinstance(found := ranked[chosen.index], Cue):
            return False
        index, detour = found
        self._taken[index] += 1
        for step in detour.steps:
            entry, problem = await self._take(step)
            if problem:
                raise MismatchError(f"{entry.summary} didn't match: {problem}")
        return True

    def _cue(self, step: Step) -> Cue:
        clicks = step.action.do in ("click", "download", "check")
        return Cue(page=step.page, target=self._bind(step).target, clicks=clicks)

    def _bind(self, step: Step) -> Step:
        job = self._bench.job
        try:
            return binding.bind(step, job.inputs, job.today)
        except UndecidedError as error:
            raise MismatchError(f"step {self.position + 1} can't be derived: {error}") from None

    async def _take(self, step: Step) -> tuple[JournalEntry, str | None]:
        bench, step = self._bench, self._bind(step)
        action = step.action
        if isinstance(action, Goto) and action.url.startswith("/"):
            action = Goto(url=places.origin(bench.job.home or "") + action.url)
        entry = await perform(
            bench,
            action,
            _element(step),
            reasoning=_reason(step),
            replayed=True,
            repeatable=step.repeatable,
            again=True,  # the learned run sent it this often
            target=step.target,
            page=step.page,
            start_url=bench.job.home,
            # A password that is turned down leaves the page as it is.
            effect=step.effect.model_copy(update={"navigates": False})
            if sign_in.pending(bench.journal.entries)
            else step.effect,
        )
        self._history.append(history_line(entry))
        sign_in.stop_if_refused(bench.journal.entries)
        return entry, _problem(step, outcome_of(entry))


def _element(step: Step) -> str:
    return f'{step.target.role} "{step.target.name}"' if step.target else ""


def _reason(step: Step) -> str:
    rule = step.target and step.target.row and step.target.row.rule
    return (
        f'The row with the {"highest" if rule.max else "lowest"} "{rule.column}".' if rule else ""
    )


def _problem(step: Step, outcome: Outcome) -> str | None:
    if outcome.rejected:
        return f"the site answered HTTP {outcome.rejected}"
    if not outcome.error and step.effect.commits and not outcome.sent:
        return "nothing was sent to the site"
    return outcome.error
