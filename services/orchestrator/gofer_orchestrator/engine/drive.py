"""Does a job: by its routine as far as that goes, and by the model from there."""

from gofer_common import places, routines
from gofer_common.contracts.agent import BlockResult
from gofer_common.contracts.routine import Routine
from gofer_common.errors import ModelError, UnreachableError
from gofer_common.tables import Artifact, RoutineVersion
from gofer_orchestrator import files, offered_secrets
from gofer_orchestrator.context import Context
from gofer_orchestrator.engine import evidence
from gofer_orchestrator.engine.executor import history_line, open_url
from gofer_orchestrator.engine.job import Job, Workbench
from gofer_orchestrator.engine.loop import StepLoop
from gofer_orchestrator.journal import outcome_of
from gofer_orchestrator.model import UselessModelError
from gofer_orchestrator.routines.recorder import Recorder
from gofer_orchestrator.routines.replay import MismatchError, replay


async def run(ctx: Context, job: Job) -> BlockResult:
    uploads = [
        await ctx.platform.db.get(Artifact, ctx.run.org_id, i, "file") for i in ctx.spec.file_ids
    ]
    uploads += [await files.resolve(ctx, each) for each in ctx.variables.file_inputs().values()]
    job.files = [upload.filename for upload in uploads]
    job.secret_lines = (await offered_secrets.of_block(ctx)).lines()
    job.logins, job.home = list(ctx.variables.logins), job.url
    known = await _known_routine(ctx, job) if job.url else None
    if job.url and not known and not ctx.journal.entries:
        await ctx.model.check_ready()  # before a browser is started for nothing
    session = await ctx.browser(
        needs_page=not job.url and (ctx.has_page or job.kind in ("action", "extraction")),
        goal=job.goal,
        file_ids=[upload.id for upload in uploads],
        download_name=job.download_name,
        download_timeout_s=job.download_timeout_s,
    )
    if not job.url:
        here = session.start_url
        job.home = places.pattern(here, None) if places.origin(here) else None
        known = await _known_routine(ctx, job)

    bench = Workbench(ctx, job, session)
    moved_on = bool(ctx.journal.entries) and not ctx.restored
    for _ in range(job.retries):
        try:
            result = await _attempt(bench, known, moved_on)
        except UnreachableError as error:
            result = BlockResult(status="failed", failure_reason=str(error))
        if result.status != "failed" or result.failure_category == "model":
            return result
        await ctx.tell(f"Trying {ctx.row.label} again, after: {result.failure_reason}")
        moved_on = True
    return await _attempt(bench, known, moved_on)


async def _known_routine(ctx: Context, job: Job) -> RoutineVersion | None:
    key = job.routine_task.key
    return await routines.active(ctx.platform.db, ctx.run.org_id, key) if job.replays else None


async def _attempt(bench: Workbench, known: RoutineVersion | None, moved_on: bool) -> BlockResult:
    """`moved_on`: an earlier try has acted on the page that is open now."""
    job, journal = bench.job, bench.journal
    journal.settle()
    if job.kind == "download" and (result := evidence.of_downloads(journal.entries)):
        return result
    if journal.commits or (moved_on and not job.url):
        return await _resume(bench)
    if job.url:
        await open_url(journal, bench.browser, job.url, replayed=bool(known))
    recorder = Recorder(bench)
    return await (_replay(bench, known, recorder) if known else _live(bench, recorder, []))


async def _replay(bench: Workbench, known: RoutineVersion, recorder: Recorder) -> BlockResult:
    ctx = bench.ctx
    await ctx.tell(f"Replaying routine {known.id}, with no model.")
    routine = Routine.model_validate(known.body)
    history: list[str] = []
    try:
        result = await replay(bench, routine, recorder, history)
        result.mode = "replay"
    except MismatchError as mismatch:
        stopped = f"The replay stopped: {mismatch}."
        # A step that was always live is no mismatch.
        planned = routine.finish is None and len(recorder.steps) == len(routine.steps)
        if ctx.spec.agent.ai_fallback or planned:
            await ctx.tell(f"{stopped} The model takes over.")
            history.append(f"Those actions were replayed from an earlier run. {stopped} Carry on.")
            bench.journal.settle()
            result = await _live(bench, recorder, history, after=f"{stopped} ")
            result.mode = "mixed"
        else:
            result = BlockResult(
                status="failed",
                failure_reason=stopped,
                failure_category="replay_mismatch",
                mode="replay",
            )
    result.routine_id = known.id
    return result


async def _resume(bench: Workbench) -> BlockResult:
    """Go on from where an earlier try stopped."""
    journal, restored = bench.journal, bench.ctx.restored
    history = [history_line(entry, with_effect=True) for entry in journal.entries]
    if restored and bench.job.url and not outcome_of(journal.commits[-1]).checkpoint:
        await open_url(journal, bench.browser, bench.job.url)
    lost = (
        " in a new browser, where whatever was typed and not submitted is gone" if restored else ""
    )
    history.append(
        f"The run was interrupted here, and has resumed{lost}. Carry on. What the page showed "
        "after the last submit can still be quoted as evidence."
    )
    recorder = Recorder(bench)
    recorder.live_because = "the run was interrupted"
    return await _live(bench, recorder, history)


async def _live(
    bench: Workbench, recorder: Recorder, history: list[str], after: str = ""
) -> BlockResult:
    ctx, loop = bench.ctx, StepLoop(bench, recorder, history)
    try:
        result = await loop.run()
    except (ModelError, UselessModelError) as error:
        result = BlockResult(
            status="failed", failure_reason=f"{after}{error}", failure_category=error.category
        )
    result.steps, result.mode = loop.steps, "live"
    if result.status == "completed" and (routine := recorder.routine):
        saved = await routines.save(ctx.platform.db, ctx.run.org_id, routine, ctx.run.id)
        if saved.source_run_id == ctx.run.id:
            result.learned_routine_id = saved.id
            await ctx.tell(_announcement(saved, routine))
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
