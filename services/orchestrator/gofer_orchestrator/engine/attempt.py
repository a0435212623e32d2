"""One try at a job: by its routine as far as that goes, and by the model where it doesn't."""

from gofer_common import routines
from gofer_common.contracts import browser
from gofer_common.contracts.agent import BlockResult
from gofer_common.contracts.llm import Spending
from gofer_common.contracts.routine import Routine
from gofer_common.errors import BudgetError, ModelError
from gofer_common.tables import RoutineVersion
from gofer_orchestrator.engine import sign_in
from gofer_orchestrator.engine.job import Workbench
from gofer_orchestrator.engine.loop import StepLoop
from gofer_orchestrator.engine.reply import Handback
from gofer_orchestrator.model import UselessModelError
from gofer_orchestrator.routines.extractor import NO_ITEMS
from gofer_orchestrator.routines.recorder import Recorder
from gofer_orchestrator.routines.replay import MismatchError, Replay


class SignedOutError(Exception):
    """The site asks for the sign-in that an earlier block made."""


class Attempt:
    def __init__(
        self, bench: Workbench, known: RoutineVersion | None, history: list[str], may_sign_in: bool
    ) -> None:
        self._bench = bench
        self._known = known
        self._history = history
        routine = Routine.model_validate(known.body) if known else None
        self.recorder = Recorder(bench, routine)
        self.replay = Replay(bench, routine, self.recorder, history) if routine else None
        self._may_sign_in = may_sign_in
        self._loop: StepLoop | None = None
        self._live_steps: list[str] = []
        self._learns = known is None

    async def run(self) -> BlockResult:
        before = self._bench.model.spent
        result = await self._work()
        spent = self._bench.model.spent.plus(before, -1)
        result.steps = self._loop.steps if self._loop else 0
        result.mode = "live" if not self._known else "mixed" if self._loop else "replay"
        result.live_steps = self._live_steps
        if self._known:
            result.routine_id = self._known.id
            learning = Spending.model_validate(self._known.spent or {})
            result.saved = learning.plus(spent, -1) if result.status == "completed" else None
            spent = learning if learning.model_calls > spent.model_calls else spent
        if result.status == "completed" and self._learns:
            await self._save(result, spent)
        return result

    async def _work(self) -> BlockResult:
        ctx, stopped = self._bench.ctx, ""
        if self._known:
            await ctx.tell(f"Replaying routine {self._known.id}, with no model.")
        while True:
            if self.replay:
                try:
                    return await self.replay.run()
                except MismatchError as mismatch:
                    stopped = f"The replay stopped: {mismatch}."
                    if not await self._hand_over(self.replay, mismatch, stopped):
                        return _failed("replay_mismatch", stopped)
            try:
                if result := await self._live():
                    return result
            except (BudgetError, ModelError, UselessModelError) as error:
                return _failed(error.category, f"{stopped} {error}".strip())

    async def _hand_over(self, replay: Replay, mismatch: MismatchError, stopped: str) -> bool:
        bench = self._bench
        if self._may_sign_in and sign_in.is_asked_for(await bench.browser.call(browser.OBSERVE)):
            raise SignedOutError
        if not (bench.ctx.spec.agent.ai_fallback or mismatch.planned):
            return False
        await bench.ctx.tell(f"{stopped} The model takes over.")
        self._live_steps.append(str(mismatch))
        # Any other step of the model's stays so: one day on which a rule fits proves no rule.
        self._learns |= not mismatch.planned or str(mismatch).endswith(NO_ITEMS)
        # What the model chose on the day of learning must not sway it today.
        why = "The next step is yours." if mismatch.planned else stopped
        said = f"Those actions were replayed from an earlier run. {why} Carry on."
        self._history.append(f"{said}\n{replay.offer()}".rstrip())
        bench.journal.settle()
        return True

    async def _live(self) -> BlockResult | None:
        """None if the model has handed back to the routine."""
        self._loop = self._loop or StepLoop(self._bench, self.recorder, self._history)
        self._loop.may_sign_in = self._may_sign_in
        while isinstance(result := await self._loop.run(), Handback):
            objection: str | None = "it isn't on offer"
            if result.do == "sign_in" and self._may_sign_in:
                raise SignedOutError
            if result.do == "resume" and self.replay:
                objection = self.replay.resume(result.step)
            if objection is None:
                return None
            self._history.append(f"- {result.do} FAILED: {objection}")
        return result

    async def _save(self, result: BlockResult, spent: Spending) -> None:
        ctx = self._bench.ctx
        if routine := self.recorder.routine:
            saved = await routines.save(ctx.platform.db, ctx.run.org_id, routine, ctx.run.id, spent)
            if saved.source_run_id == ctx.run.id:
                result.learned_routine_id = saved.id
                await ctx.tell(_announcement(saved, routine))


def _failed(category: str, reason: str) -> BlockResult:
    return BlockResult(status="failed", failure_reason=reason, failure_category=category)


def _announcement(saved: RoutineVersion, routine: Routine) -> str:
    if saved.status == "held":
        return (
            f"Routine {saved.id} is held. {saved.held_because} "
            f"To use it: `gofer routine approve {saved.id}`."
        )
    fixed = ", ".join(routine.task.fixed)
    scope = f" It holds for only this value of {fixed}." if fixed else ""
    if routine.live_because:
        return f"Learned routine {saved.id}, up to this point: {routine.live_because}.{scope}"
    return f"Learned routine {saved.id}: the same task now replays with no model.{scope}"
