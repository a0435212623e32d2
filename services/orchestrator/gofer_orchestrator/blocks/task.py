"""The task block: work towards a goal in the browser."""

from gofer_common import routines
from gofer_common.contracts import browser
from gofer_common.contracts.agent import BlockResult, TaskBlock
from gofer_common.contracts.browser import Outcome
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.tables import Artifact, BlockRun, Credential
from gofer_orchestrator.browser import Browser, sessions_of
from gofer_orchestrator.engine import drive
from gofer_orchestrator.engine.job import Job, Workbench
from gofer_orchestrator.journal import Journal
from gofer_orchestrator.model import Model


async def run(
    platform: Platform, block_run: BlockRun, block: TaskBlock, headed: bool
) -> BlockResult:
    org_id, run_id = block_run.org_id, block_run.run_id
    logins = {f"login{n if n > 1 else ''}": id_ for n, id_ in enumerate(block.credential_ids, 1)}
    job = await _job(platform, org_id, block, logins)
    model = Model(platform, org_id, run_id, block.model)
    journal = Journal(platform, block_run)

    if block_run.epoch > 1:
        await journal.load()
        session = await _recover(platform, block_run, journal)
        if stopped := _cannot_go_on(journal, session):
            return stopped
        if session and len(journal.entries) > 1:
            return await drive.resume(
                Workbench(platform, org_id, run_id, job, session, model, journal)
            )
        if session:
            await session.close()

    key = job.routine_task.key
    known = None if block.disable_cache else await routines.active(platform.db, org_id, key)
    if known is None:
        await model.check_ready()
    request = browser.OpenSession(
        org_id=org_id,
        session_id=new_id("pbs"),
        run_id=run_id,
        headed=headed,
        goal=block.goal,
        logins=logins,
        file_ids=block.file_ids,
    )
    session = await Browser.open(platform, request, block_run.epoch)
    bench = Workbench(platform, org_id, run_id, job, session, model, journal)
    return await drive.start(bench, known, block.ai_fallback)


async def _job(platform: Platform, org_id: str, block: TaskBlock, logins: dict[str, str]) -> Job:
    db = platform.db
    return Job(
        goal=block.goal,
        url=block.url,
        data_schema=block.data_schema,
        error_code_mapping=block.error_code_mapping,
        max_steps=block.max_steps,
        logins={
            n: (await db.get(Credential, org_id, i, "credential")).name for n, i in logins.items()
        },
        files=[(await db.get(Artifact, org_id, i, "file")).filename for i in block.file_ids],
    )


async def _recover(platform: Platform, block_run: BlockRun, journal: Journal) -> Browser | None:
    """Find the earlier attempt's session, and what became of the action that it had under way."""
    alive = None
    for session in await sessions_of(platform, block_run.org_id, block_run.run_id, block_run.epoch):
        if alive is None and await session.is_alive():
            alive = session
        else:
            await session.close()
    for entry in journal.entries:
        if entry.state == "intended":
            outcome = Outcome(error="the browser was lost during it", category="unknown")
            if alive:
                recalled = await alive.call(browser.RECALL, command_id=entry.id)
                outcome = recalled.outcome or Outcome(error="it was interrupted before it began")
            await journal.conclude(entry, outcome, committed=outcome.sent and entry.may_commit)
    return alive


def _cannot_go_on(journal: Journal, session: Browser | None) -> BlockResult | None:
    if unknown := next((entry for entry in journal.entries if entry.state == "unknown"), None):
        return BlockResult(
            status="failed",
            failure_category="unknown_action",
            failure_reason=f"The browser was lost during {unknown.summary}, which may or may not "
            "have reached the site. It was not repeated: check the site before you run this again.",
        )
    if session is None and journal.commits:
        return BlockResult(
            status="failed",
            failure_category="session_lost",
            failure_reason=f"The browser was lost after {journal.commits[-1].summary} had been "
            "sent. The task was not started again, because that would send it twice.",
        )
    return None
