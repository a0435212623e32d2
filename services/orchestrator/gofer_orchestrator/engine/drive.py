"""Does a job: by its routine as far as that goes, and by the model from there."""

from gofer_common import routines
from gofer_common.contracts.actions import Goto
from gofer_common.contracts.agent import BlockResult
from gofer_common.contracts.routine import Routine
from gofer_common.errors import GoferError, ModelError
from gofer_common.tables import RoutineVersion
from gofer_orchestrator.engine.executor import execute, history_line
from gofer_orchestrator.engine.job import Workbench
from gofer_orchestrator.engine.loop import StepLoop
from gofer_orchestrator.journal import outcome_of
from gofer_orchestrator.model import UselessModelError
from gofer_orchestrator.routines.recorder import Recorder
from gofer_orchestrator.routines.replay import MismatchError, replay


async def start(bench: Workbench, known: RoutineVersion | None, ai_fallback: bool) -> BlockResult:
    if bench.job.url:
        opened = outcome_of(await execute(bench, Goto(url=bench.job.url), "", replayed=bool(known)))
        if opened.error:
            raise GoferError.of(opened.category or "", opened.error)
    recorder = Recorder(bench)
    history: list[str] = []
    if known is None:
        return await _live(bench, recorder, history)

    await bench.tell(f"Replaying routine {known.id}, with no model.")
    routine = Routine.model_validate(known.body)
    try:
        result = await replay(bench, routine, recorder, history)
        result.mode = "replay"
    except MismatchError as mismatch:
        stopped = f"The replay stopped: {mismatch}."
        # A step that was always live is no mismatch.
        planned = routine.finish is None and len(recorder.steps) == len(routine.steps)
        if ai_fallback or planned:
            await bench.tell(f"{stopped} The model takes over.")
            history.append(f"Those actions were replayed from an earlier run. {stopped} Carry on.")
            result = await _live(bench, recorder, history, after=f"{stopped} ")
            result.mode = "mixed"
        else:
            result = BlockResult(
                status="failed", failure_reason=stopped, failure_category="replay_mismatch"
            )
    result.routine_id = known.id
    return result


async def resume(bench: Workbench) -> BlockResult:
    """Go on from where an earlier attempt left the page."""
    recorder = Recorder(bench)
    recorder.live_because = "the run was interrupted"
    history = [history_line(entry) for entry in bench.journal.entries]
    history.append("The run was interrupted here, and has resumed. Carry on.")
    return await _live(bench, recorder, history)


async def _live(
    bench: Workbench, recorder: Recorder, history: list[str], after: str = ""
) -> BlockResult:
    loop = StepLoop(bench, recorder, history)
    try:
        result = await loop.run()
    except (ModelError, UselessModelError) as error:
        result = BlockResult(
            status="failed", failure_reason=f"{after}{error}", failure_category=error.category
        )
    result.steps = loop.steps
    if result.status == "completed" and (routine := recorder.routine):
        saved = await routines.save(bench.platform.db, bench.org_id, routine, bench.run_id)
        if saved.source_run_id == bench.run_id:
            result.learned_routine_id = saved.id
            await bench.tell(_announcement(saved, routine))
    return result


def _announcement(saved: RoutineVersion, routine: Routine) -> str:
    if saved.status == "held":
        return (
            f"Routine {saved.id} is held. {saved.held_because} "
            f"To use it: `gofer routine approve {saved.id}`."
        )
    if routine.live_because:
        return f"Learned routine {saved.id}, up to this point: {routine.live_because}."
    return f"Learned routine {saved.id}: the same task now replays with no model."
