"""The live step loop."""

from collections import Counter
from contextlib import suppress
from functools import partial

from gofer_common.contracts import browser
from gofer_common.contracts.agent import BlockResult, MappedError
from gofer_common.contracts.browser import Observation, Outcome
from gofer_common.errors import ModelError
from gofer_orchestrator.engine import evidence, judge, prompt, reply
from gofer_orchestrator.engine.executor import execute, history_line
from gofer_orchestrator.engine.job import Workbench
from gofer_orchestrator.engine.reply import Done, Reply, Stop, View
from gofer_orchestrator.journal import outcome_of
from gofer_orchestrator.model import REPAIRS, UselessModelError
from gofer_orchestrator.routines.recorder import Recorder

_SAME_MOVE_LIMIT = 3
_WAITS_LIMIT = 12


class StepLoop:
    def __init__(self, bench: Workbench, recorder: Recorder, history: list[str]) -> None:
        self.steps = max((entry.step for entry in bench.journal.entries), default=0)
        self._bench = bench
        self._recorder = recorder
        self._history = history
        self._view: View | None = None
        self._failed = False
        self._rejections = 0
        self._tried: Counter[tuple[str, str]] = Counter()
        self._obstacle = ""  # the last refusal or dead address, which a person can act on

    async def run(self) -> BlockResult:
        bench = self._bench
        while True:
            page = await self._observe()
            if self.steps >= bench.job.max_steps:
                reason = f"The task was not finished within its limit of {self.steps} steps."
                return await self._fail(page, "max_steps", reason)
            self.steps += 1
            read = partial(reply.read, job=bench.job, elements=page.elements)
            decided = await bench.model.ask(
                "step", prompt.step(bench.job, self._history, page), read
            )
            if decided.note:
                self._history.append(f"Your note: {decided.note}")
                await bench.tell(decided.note, thought=True)
            if self._is_stuck(page, decided):
                reason = "The agent kept repeating itself while the page stayed the same."
                return await self._fail(page, "stuck", reason)
            if result := await self._follow(page, decided):
                return result

    async def _observe(self) -> Observation:
        view, self._view = self._view, None
        return await self._bench.browser.call(
            browser.OBSERVE,
            find=view.text if view and view.do == "find" else "",
            part=view.part if view and view.do == "read" else 0,
            screenshot=self._failed or bool(view and view.do == "look"),
        )

    def _is_stuck(self, page: Observation, decided: Reply) -> bool:
        if isinstance(decided.then, Done | Stop):
            return False
        move = (page.text, decided.model_dump_json(exclude={"note"}))
        self._tried[move] += 1
        waits = decided.moves and all(each.action.do == "wait" for each in decided.moves)
        return self._tried[move] > (_WAITS_LIMIT if waits else _SAME_MOVE_LIMIT)

    async def _follow(self, page: Observation, decided: Reply) -> BlockResult | None:
        self._failed = False
        for number, move in enumerate(decided.moves, 1):
            entry = await execute(
                self._bench,
                move.action,
                page.elements.get(move.action.ref or "", ""),
                step=self.steps,
                reasoning=decided.note,
                repeatable=move.repeatable,
                again=move.again,
                rule=move.rule if move.action.ref else None,
            )
            outcome = outcome_of(entry)
            self._history.append(history_line(entry))
            self._recorder.add(move, outcome)
            if outcome.category in ("refused", "unreachable"):
                self._obstacle = outcome.error or ""
            if outcome.error or outcome.rejected:
                self._failed = outcome.category == "action"
                if number < len(decided.moves):
                    self._history.append("- The rest of that reply's actions were not run.")
                return None
        match decided.then:
            case View() as view:
                self._view = view
                shown = {"find": f' "{view.text}"', "read": f" part {view.part}", "look": ""}
                self._history.append(f"- {view.do}{shown[view.do]}")
            case Done() as done:
                return await self._check(page, done, decided.note)
            case Stop() as stop:
                await self._record_ending("stop", f"stop: {stop.reason}", decided.note)
                return BlockResult(
                    status="terminated",
                    failure_reason=self._with_obstacle(stop.reason),
                    failure_category="agent_stopped",
                    errors=_mapped(stop.code, stop.reason),
                )
        return None

    async def _check(self, page: Observation, done: Done, note: str) -> BlockResult | None:
        bench = self._bench
        findings = await evidence.gather(bench, done.evidence)
        objection = evidence.objection(findings, done.changed)
        if not objection and evidence.is_weak(findings, done.changed):
            verdict = await judge.validate(bench, self._history, page, done)
            objection = None if verdict.met else f"a second check says: {verdict.reason}"
        await self._record_ending(
            "done", "done: " + "; ".join(done.evidence)[:300], note, objection
        )
        if objection:
            self._history.append(f"- done was REJECTED: {objection}")
            self._rejections += 1
            if self._rejections <= REPAIRS:
                return None
            reason = (
                f"The agent said that it was done, but that could not be confirmed: {objection}"
            )
            return await self._fail(page, "unverified", reason)
        await self._recorder.finish(done, findings)
        return BlockResult(
            status="completed",
            output=done.data,
            evidence=findings.evidence,
            errors=_mapped(done.code, note),
        )

    async def _record_ending(
        self, kind: str, summary: str, note: str, objection: str | None = None
    ) -> None:
        journal = self._bench.journal
        entry = await journal.intend(kind, summary, step=self.steps, reasoning=note)
        await journal.conclude(entry, Outcome(error=objection))

    async def _fail(self, page: Observation, category: str, reason: str) -> BlockResult:
        errors = []
        if self._bench.job.error_code_mapping:
            with suppress(ModelError, UselessModelError):  # the failure itself matters more
                errors = await judge.classify(self._bench, self._history, page, reason)
        return BlockResult(
            status="failed",
            failure_reason=self._with_obstacle(reason),
            failure_category=category,
            errors=errors,
        )

    def _with_obstacle(self, reason: str) -> str:
        return f"{reason} On the way: {self._obstacle}" if self._obstacle else reason


def _mapped(code: str | None, reasoning: str) -> list[MappedError]:
    return [MappedError(error_code=code, reasoning=reasoning)] if code else []
