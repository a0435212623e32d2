"""The live step loop."""

from collections import Counter
from functools import partial

from gofer_common.contracts import browser
from gofer_common.contracts.agent import BlockResult, MappedError
from gofer_common.contracts.browser import Observation, Outcome
from gofer_orchestrator.engine import evidence, judge, prompt, reply
from gofer_orchestrator.engine.executor import execute, history_line
from gofer_orchestrator.engine.job import Workbench
from gofer_orchestrator.engine.reply import Done, Reply, Stop, View
from gofer_orchestrator.journal import outcome_of
from gofer_orchestrator.model import REPAIRS
from gofer_orchestrator.routines.recorder import Recorder

_SAME_MOVE_LIMIT = 3
_WAITS_LIMIT = 12
_PREPARATIONS = ("wait",)


class StepLoop:
    def __init__(self, bench: Workbench, recorder: Recorder, history: list[str]) -> None:
        self.steps = max((entry.step for entry in bench.journal.entries), default=0)
        self._last_step = self.steps + bench.job.max_steps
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
            if page.folded and bench.job.kind == "extraction":
                return self._fail("page_too_long", "The page is too long to be read whole.")
            if self.steps >= self._last_step:
                reason = (
                    f"The task was not finished within its limit of {bench.job.max_steps} steps."
                )
                return self._fail("max_steps", reason)
            self.steps += 1
            read = partial(reply.read, job=bench.job, elements=page.elements)
            decided = await bench.model.ask(
                "step", prompt.step(bench.job, self._history, page), read
            )
            if decided.note:
                self._history.append(f"Your note: {decided.note}")
                await bench.ctx.tell(decided.note, thought=True)
            if self._is_stuck(page, decided):
                reason = "The agent kept repeating itself while the page stayed the same."
                return self._fail("stuck", reason)
            if result := await self._follow(page, decided):
                return result

    async def _observe(self) -> Observation:
        job, view, self._view = self._bench.job, self._view, None
        return await self._bench.browser.call(
            browser.OBSERVE,
            find=view.text if view and view.do == "find" else "",
            part=view.part if view and view.do == "read" else 0,
            whole=job.kind == "extraction" or bool(view and view.do == "read" and not view.part),
            selector=job.selector,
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
        journal, kind = self._bench.journal, self._bench.job.kind
        for number, move in enumerate(decided.moves, 1):
            entry = await execute(
                journal,
                self._bench.browser,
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
            if outcome.category in ("refused", "unreachable", "download"):
                self._obstacle = outcome.error or ""
            if outcome.error or outcome.rejected:
                self._failed = outcome.category == "action"
                if number < len(decided.moves):
                    self._history.append("- The rest of that reply's actions were not run.")
                return None
        acted = journal.entries[len(journal.entries) - len(decided.moves) :]
        if kind == "download" and (result := evidence.of_downloads(acted)):
            self._recorder.finish_by_effect(acted)
            return result
        if (
            kind == "action"
            and any(entry.kind not in _PREPARATIONS for entry in acted)
            and not decided.then
        ):
            self._recorder.finish_by_effect(acted)
            return evidence.of_actions(acted)
        match decided.then:
            case View() as view:
                self._view = view
                shown = {
                    "find": f' "{view.text}"',
                    "read": f" part {view.part or 'all'}",
                    "look": "",
                }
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
        if bench.job.kind == "download" and not findings.files:
            objection = "no file has been downloaded"
        only_reads = bench.job.kind == "extraction"
        if not objection and not only_reads and evidence.is_weak(findings, done.changed):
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
            return self._fail("unverified", reason)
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

    def _fail(self, category: str, reason: str) -> BlockResult:
        return BlockResult(
            status="failed",
            failure_reason=self._with_obstacle(reason),
            failure_category=category,
        )

    def _with_obstacle(self, reason: str) -> str:
        return f"{reason} On the way: {self._obstacle}" if self._obstacle else reason


def _mapped(code: str | None, reasoning: str) -> list[MappedError]:
    return [MappedError(error_code=code, reasoning=reasoning)] if code else []
