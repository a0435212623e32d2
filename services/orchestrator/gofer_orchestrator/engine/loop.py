"""The live step loop."""

import json
import re
from collections import Counter
from dataclasses import replace
from functools import partial

from gofer_common.contracts import browser
from gofer_common.contracts.agent import BlockResult, MappedError
from gofer_common.contracts.browser import Observation
from gofer_common.tables import JournalEntry
from gofer_orchestrator.engine import (
    asking,
    checking,
    evidence,
    judge,
    moving,
    prompt,
    reply,
    sign_in,
)
from gofer_orchestrator.engine.collected import Collected
from gofer_orchestrator.engine.engines import ENGINES
from gofer_orchestrator.engine.executor import history_line, note
from gofer_orchestrator.engine.guards import Guards
from gofer_orchestrator.engine.job import Workbench
from gofer_orchestrator.engine.reply import Ask, Done, Handback, Move, Reply, Stop, View
from gofer_orchestrator.journal import outcome_of
from gofer_orchestrator.model import REPAIRS
from gofer_orchestrator.routines.recorder import Recorder

_SAME_MOVE_LIMIT = 3
_WAITS_LIMIT = 12
_MORE = "Raise max_steps, or a block's max_steps_per_run."
_NO_LIST_CHARS = 200_000  # a page that is still so long with its lists folded
_TOO_LONG = "The page is too long to be read whole."
_PREPARATIONS = ("wait",)
# Refs and clocks change on a page that is otherwise the same.
_INCIDENTAL = re.compile(r"\[[a-z]?\d+\] |\d\d?:\d\d(:\d\d)?")


class StepLoop:
    def __init__(self, bench: Workbench, recorder: Recorder, history: list[str]) -> None:
        self.steps = max((entry.step for entry in bench.journal.entries), default=0)
        self.may_sign_in = False  # a sign-in page is the Login block's to deal with
        self._last_step = self.steps + bench.job.max_steps
        self._bench = bench
        self._recorder = recorder
        self._history = history
        self._engine = ENGINES[bench.job.engine](bench, history)
        self._guards = Guards(bench)
        self._guards.answers += [
            e.summary for e in bench.journal.entries if e.kind == asking.ANSWER
        ]
        self._guards.seen += [outcome_of(entry).appeared for entry in bench.journal.commits]
        self._lists = Collected(bench, self._guards.seen)
        self._too_long = False  # an extraction has seen only a part of the page
        self._view: View | None = None
        self._failed = False
        self._rejections: Counter[str] = Counter()
        self._tried: Counter[tuple[str, str]] = Counter()
        self._obstacle = ""  # the last refusal or dead address, which a person can act on

    async def run(self) -> BlockResult | Handback:
        bench, engine = self._bench, self._engine
        while True:
            page = await self._observe()
            if self.may_sign_in and sign_in.is_asked_for(page):
                return Handback(do="sign_in")
            if self._too_long and len(page.text) > _NO_LIST_CHARS and not self._lists.listings:
                return self._fail("page_too_long", _TOO_LONG)
            if self.steps >= self._last_step:
                limit = f"its limit of {bench.job.max_steps} steps"
                return self._fail("max_steps", f"The task was not finished within {limit}. {_MORE}")
            self.steps += 1
            focus = await engine.focus(page, self.steps) + self._lists.guidance
            job = replace(bench.job, data_schema=None) if engine.sub_goal else bench.job
            parts = prompt.step(bench.job, self._history, page, engine.guidance, focus)
            read = partial(reply.read, job=job, elements=page.elements, lists=self._lists)
            decided = await bench.model.ask("step", parts, read)
            if decided.note:
                self._history.append(f"Your note: {decided.note}")
                await bench.ctx.tell(decided.note, thought=True)
            await engine.hear(decided, self.steps)
            self._recorder.without_bearing(decided.unused)
            if self._is_stuck(page, decided):
                reason = (
                    "The agent kept repeating itself while the page stayed the same. See its last "
                    "steps, and say in the goal how to get past them."
                )
                return self._fail("stuck", reason)
            if result := await self._follow(page, decided):
                return result

    async def _observe(self) -> Observation:
        job, view, self._view = self._bench.job, self._view, None
        await self._lists.load()
        find = view.text if view and view.do == "find" else ""
        read_all = bool(view and view.do == "read" and not view.part)
        extracts = job.kind == "extraction" and not self._lists.listings
        page = await self._bench.browser.call(
            browser.OBSERVE,
            find=find,
            part=view.part if view and view.do == "read" else 0,
            whole=extracts or read_all,
            selector=job.selector,
            screenshot=self._engine.sees or self._failed or bool(view and view.do == "look"),
        )
        self._too_long |= extracts and page.folded and not view
        page.text += self._lists.shown(find, read_all)
        self._guards.see(page)
        return page

    def _is_stuck(self, page: Observation, decided: Reply) -> bool:
        if isinstance(decided.then, Done | Stop):
            return False
        # By its place on the page: a control that is drawn again gets a new ref.
        order = {ref: index for index, ref in enumerate(page.elements)}
        moves = [
            (order.get(move.action.ref or ""), move.action.model_dump(exclude={"ref"}))
            for move in decided.moves
        ]
        move = (_INCIDENTAL.sub("", page.text), f"{moves} {decided.then}")
        self._tried[move] += 1
        waits = decided.moves and all(each.action.do == "wait" for each in decided.moves)
        return self._tried[move] > (_WAITS_LIMIT if waits else _SAME_MOVE_LIMIT)

    async def _follow(self, page: Observation, decided: Reply) -> BlockResult | Handback | None:
        self._failed = False
        if invented := await self._invented(page, decided.moves):
            self._history.append(f"- Nothing was done: {invented} Ask, or do without.")
            reason = f"The task lacks a value that the page needs. {invented}"
            return self._reject("missing_data", reason)
        acted: list[JournalEntry] = []
        for move in decided.moves:
            acted.append(await self._move(page, move, decided.note))
            if outcome_of(acted[-1]).error or outcome_of(acted[-1]).rejected:
                if len(acted) < len(decided.moves) or decided.then:
                    self._history.append("- The rest of that reply's actions were not run.")
                return None
        kind = self._bench.job.kind
        if kind == "download" and (result := evidence.of_downloads(acted)):
            self._recorder.end_by_effect(acted)
            return result
        kinds = {move.action.do for move in decided.moves if not move.aside} - {*_PREPARATIONS}
        worked = kinds & {*self._bench.job.only} if self._bench.job.only else kinds
        if kind == "action" and worked and not decided.then:
            self._recorder.end_by_effect(acted)
            return evidence.of_actions(acted)
        match decided.then:
            case View() as view:
                self._view = view
                shown = {"find": f' "{view.text}"', "read": f" part {view.part or 'all'}"}
                self._history.append(f"- {view.do}{shown.get(view.do, '')}")
            case Done() as done:
                return await self._check(page, done, decided.note)
            case Stop() as stop:
                return await self._stop(stop, decided.note)
            case Ask(question=question):
                return await asking.ask(self._bench.ctx, question, self.steps, decided.note)
            case Handback() as handback:
                return handback
        return None

    async def _invented(self, page: Observation, moves: list[Move]) -> str | None:
        if not (doubtful := self._guards.ungiven(moves, page)):
            return None
        claim = f"The values: {json.dumps(doubtful, ensure_ascii=False)}"
        verdict = await judge.validate(
            self._bench, judge.VALUES, self._history, self._guards.seen, page, claim, self.steps
        )
        if verdict.met:
            self._guards.answers += doubtful.values()
        return None if verdict.met else verdict.reason or "A value was made up."

    async def _move(self, page: Observation, move: Move, reasoning: str) -> JournalEntry:
        bench = self._bench
        entry = await moving.make(bench, self._guards, page, move, self.steps, reasoning)
        outcome = outcome_of(entry)
        self._history.append(history_line(entry))
        self._recorder.add(move, outcome, page)
        if bench.job.kind == "login":
            sign_in.stop_if_refused(bench.journal.entries)
        if outcome.category in ("refused", "unreachable", "download"):
            self._obstacle = outcome.error or ""
        self._failed = outcome.category == "action"
        return entry

    async def _stop(self, stop: Stop, reasoning: str) -> BlockResult | None:
        summary = f"stop: {stop.reason}"
        await note(self._bench.journal, "stop", summary, step=self.steps, reasoning=reasoning)
        if self._engine.sub_goal and not stop.code:
            self._engine.close_sub_goal(stop.reason)
            return None
        return BlockResult(
            status="terminated",
            failure_reason=self._with_obstacle(stop.reason),
            failure_category="agent_stopped",
            errors=_mapped(stop.code, stop.reason),
        )

    async def _check(self, page: Observation, done: Done, reasoning: str) -> BlockResult | None:
        bench, engine = self._bench, self._engine
        if self._too_long and not self._lists.listings:
            self._history.append("- done was REJECTED: the page is folded; collect its list")
            return self._reject("page_too_long", _TOO_LONG)
        if done.built.partial and not engine.sub_goal:
            reason = f"Only a part of the list could be read: {done.built.partial}."
            return self._fail("partial_list", reason).model_copy(update={"output": done.data})
        checked = await checking.check(
            bench, engine, self._history, self._guards.seen, self._lists, page, done, self.steps
        )
        objection = checked.objection
        summary = "done: " + "; ".join(done.evidence)[:300]
        kind = "sub_goal" if engine.sub_goal else "done"
        await note(bench.journal, kind, summary, objection, step=self.steps, reasoning=reasoning)
        if engine.sub_goal:
            engine.close_sub_goal(objection)
            return None
        if objection:
            self._history.append(f"- done was REJECTED: {objection}")
            claim = "The agent said that it was done, but that could not be confirmed"
            return self._reject("unverified", f"{claim}: {objection}")
        await self._recorder.end_with(done, checked.findings)
        return BlockResult(
            status="completed",
            output=done.data,
            evidence=checked.findings.evidence,
            untraced=checked.untraced,
            errors=_mapped(done.code, reasoning),
        )

    def _reject(self, category: str, reason: str) -> BlockResult | None:
        self._rejections[category] += 1
        return self._fail(category, reason) if self._rejections[category] > REPAIRS else None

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
