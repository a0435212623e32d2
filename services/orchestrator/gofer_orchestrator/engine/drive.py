"""Does a job: readies its browser, and tries it until it ends, signing in again if need be."""

from gofer_common import places, routines
from gofer_common.contracts import browser
from gofer_common.contracts.agent import BlockResult
from gofer_common.errors import UnreachableError
from gofer_common.tables import Artifact, RoutineVersion
from gofer_orchestrator import files, offered_secrets
from gofer_orchestrator.context import Context
from gofer_orchestrator.engine import asking, evidence, relogin, sign_in
from gofer_orchestrator.engine.attempt import Attempt, SignedOutError
from gofer_orchestrator.engine.executor import history_line, open_url
from gofer_orchestrator.engine.job import Job, Workbench
from gofer_orchestrator.engine.sign_in import LoginRejectedError
from gofer_orchestrator.journal import outcome_of

_FINAL = ("budget", "model", "missing_data")
_SIGN_INS = 2
_UNTOLD = ("verdict", "webhook", "notification")


async def run(ctx: Context, job: Job) -> BlockResult:
    if unanswered := await asking.await_answer(ctx):
        return unanswered
    bench, known = await prepare(ctx, job)
    try:
        result = await _with_retries(bench, known)
    except LoginRejectedError as error:
        result = BlockResult(
            status="failed", failure_reason=str(error), failure_category=error.category
        )
    refused = result.status != "completed" and result.failure_category != "needs_person"
    if refused and (attempt := sign_in.turned_down(ctx.journal.entries)):
        await sign_in.reject(ctx, attempt.login)
        if attempt.refusal or result.failure_category == "agent_stopped":
            result.failure_reason = sign_in.reason(attempt)
            result.failure_category = LoginRejectedError.category
    return result


async def prepare(ctx: Context, job: Job) -> tuple[Workbench, RoutineVersion | None]:
    uploads = [
        await ctx.platform.db.get(Artifact, ctx.run.org_id, i, "file") for i in ctx.spec.file_ids
    ]
    for key, address in ctx.variables.file_inputs().items():
        uploads.append(await files.resolve(ctx, address))
        job.inputs[f"{key}.file"] = uploads[-1].filename
    job.files = [upload.filename for upload in uploads]
    job.secret_lines = (await offered_secrets.of_block(ctx)).lines()
    job.logins, job.home = list(ctx.variables.logins), job.url
    known = await _known_routine(ctx, job) if job.url else None
    if job.url and not known and not ctx.journal.entries:
        await ctx.model.check_ready()  # before a browser is started for nothing
    session = await ctx.browser(
        needs_page=not job.url and (ctx.has_page or job.kind in ("action", "extraction")),
        goal=job.goal,
        was_helped=any(entry.kind == asking.ANSWER for entry in ctx.journal.entries[-1:]),
        file_ids=[upload.id for upload in uploads],
        download_name=job.download_name,
        download_timeout_s=job.download_timeout_s,
        element_timeout_s=job.element_timeout_s,
    )
    if not job.url:
        job.home = session.start_url if places.origin(session.start_url) else None
        known = await _known_routine(ctx, job)
    if job.home and job.logins and (job.url or job.kind == "login"):
        account = {"url": job.home, "logins": ctx.variables.logins, "alone": job.kind == "login"}
        left_on = (await session.call(browser.USE_ACCOUNT, **account)).url
        if not (job.url or places.origin(left_on)):
            await open_url(ctx.journal, session, job.home)
    return Workbench(ctx, job, session), known


async def _known_routine(ctx: Context, job: Job) -> RoutineVersion | None:
    if not job.replays or (job.on_given_page and not job.home):
        return None
    return await routines.active(ctx.platform.db, ctx.run.org_id, job.routine_task, job.inputs)


async def _with_retries(bench: Workbench, known: RoutineVersion | None) -> BlockResult:
    ctx, entries = bench.ctx, bench.journal.entries
    moved_on = bool(entries) and entries[-1].kind != sign_in.NEW_CREDENTIAL and not ctx.restored
    for _ in range(bench.job.retries):
        try:
            result = await _signed_in(bench, known, moved_on)
        except UnreachableError as error:
            result = BlockResult(status="failed", failure_reason=str(error))
        if result.status != "failed" or result.failure_category in _FINAL:
            return result
        await ctx.tell(f"Trying {ctx.row.label} again, after: {result.failure_reason}")
        moved_on = True
    return await _signed_in(bench, known, moved_on)


async def _signed_in(bench: Workbench, known: RoutineVersion | None, moved_on: bool) -> BlockResult:
    job = bench.job
    if not (job.logins or job.kind == "login") and (login := await relogin.last_login(bench.ctx)):
        job.offers = [relogin.OFFER]
        for _ in range(_SIGN_INS):
            try:
                return await _attempt(bench, known, moved_on, may_sign_in=True)
            except SignedOutError:
                await relogin.again(bench.ctx, bench.browser, login)
            moved_on = False
            if job.home and not (job.url or bench.journal.commits):
                await open_url(bench.journal, bench.browser, job.home)
    return await _attempt(bench, known, moved_on, may_sign_in=False)


async def _attempt(
    bench: Workbench, known: RoutineVersion | None, moved_on: bool, may_sign_in: bool
) -> BlockResult:
    """`moved_on`: an earlier try has acted on the page that is open now."""
    job, journal = bench.job, bench.journal
    journal.settle()
    if job.kind == "download" and (result := evidence.of_downloads(journal.entries)):
        return result
    talk = list(filter(None, map(asking.history_line, journal.entries)))
    resumes = bool(journal.commits) or (moved_on and bool(talk or not job.url))
    if resumes:
        attempt = Attempt(bench, None, await _history_so_far(bench), may_sign_in)
    else:
        if job.url:
            await open_url(journal, bench.browser, job.url, replayed=bool(known))
        attempt = Attempt(bench, known, talk, may_sign_in)
    attempt.recorder.spoiled = resumes or bool(talk)
    return await attempt.run()


async def _history_so_far(bench: Workbench) -> list[str]:
    """For going on from where an earlier try stopped."""
    journal, restored = bench.journal, bench.ctx.restored
    history, step = [], 0
    for entry in (entry for entry in journal.entries if entry.kind not in _UNTOLD):
        if entry.step > step and entry.reasoning:
            history.append(f"Your note: {entry.reasoning}")
            step = entry.step
        history.append(asking.history_line(entry) or history_line(entry, with_effect=True))
    if restored and bench.job.url and not outcome_of(journal.commits[-1]).checkpoint:
        await open_url(journal, bench.browser, bench.job.url)
    lost = (
        " in a new browser, where whatever was typed and not submitted is gone" if restored else ""
    )
    history.append(
        f"The run was interrupted here, and has resumed{lost}. Carry on. What the page showed "
        "after the last submit can still be quoted as evidence."
    )
    return history
