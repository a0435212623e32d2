"""Compares Postgres with Temporal, so that no run stays open for ever and no schedule is lost."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import timedelta
from time import monotonic

from sqlmodel import col, select
from temporalio.client import Client, WorkflowExecutionStatus

from gofer_common import queueing, quotas, temporal
from gofer_common.contracts import copilot
from gofer_common.platform import Platform
from gofer_common.tables import Conversation, Run, now
from gofer_orchestrator import announcing, browser_line, ending, retention, sweeping
from gofer_orchestrator.schedules import alarms
from gofer_orchestrator.walk import Failure

log = logging.getLogger(__name__)

_EVERY_S = 5
_THOROUGH_S = 3600


async def keep_reconciling(platform: Platform, client: Client) -> None:
    await asyncio.gather(
        _repeat("Runs", lambda _: _reconcile_runs(platform, client)),
        _repeat("Schedules", lambda thorough: alarms.reconcile(platform.db, client, thorough)),
        _repeat("Webhooks", lambda _: announcing.reconcile(platform.db, client)),
        _repeat("Conversations", lambda _: _start_turns(platform, client)),
        _repeat("Deleted organizations", lambda _: retention.erase_organizations(platform, client)),
        _repeat("Browsers", lambda _: browser_line.usher(platform.db, client), browser_line.IDLE_S),
        _repeat("Old runs and secrets", lambda thorough: _sweep(platform, thorough)),
    )


async def _repeat(
    what: str, work: Callable[[bool], Awaitable[None]], every_s: float = _EVERY_S
) -> None:
    """`work` is told to be thorough at the start, and once an hour."""
    thorough_at = monotonic()
    while True:
        try:
            await work(thorough := monotonic() >= thorough_at)
            if thorough:
                thorough_at = monotonic() + _THOROUGH_S
        except Exception:  # a server may be back for the next round
            log.exception("%s were not reconciled", what)
        await asyncio.sleep(every_s)


async def _sweep(platform: Platform, thorough: bool) -> None:
    if thorough:
        await asyncio.sleep(_EVERY_S)  # a start has more pressing work
        await retention.expire(platform, now())
        await sweeping.sweep(platform, now())


async def _start_turns(platform: Platform, client: Client) -> None:
    for row in await platform.db.all(select(Conversation).where(Conversation.status == "working")):
        await copilot.start_turn(client, row)


async def _reconcile_runs(platform: Platform, client: Client) -> None:
    for org_id in await platform.db.all(select(Run.org_id).where(quotas.IS_QUEUED).distinct()):
        await queueing.advance(platform.db, client, org_id)
    settled = col(Run.admitted_at) < now() - timedelta(seconds=_EVERY_S)
    for run in await platform.db.all(select(Run).where(col(Run.finished_at).is_(None), settled)):
        await _reconcile(platform, client, run)


async def _reconcile(platform: Platform, client: Client, run: Run) -> None:
    status = await temporal.status_of(client, run)
    if status is None:
        await temporal.start_run(client, run)
    elif status != WorkflowExecutionStatus.RUNNING:
        ended = Failure("failed", reason="The run's workflow was ended from outside Gofer.")
        await ending.finish(platform, client, temporal.RunRef(run.org_id, run.id), ended)
    elif run.cancel_requested_at:
        await client.get_workflow_handle(temporal.workflow_id(run.org_id, run.id)).cancel()
