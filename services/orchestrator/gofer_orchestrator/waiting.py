"""Waits happen in the workflow: a block raises WaitingError, and is run again afterwards."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from sqlmodel import col, exists, update
from temporalio import activity

from gofer_common.db import owned
from gofer_common.events import Event
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.tables import BlockRun, Pause, Run, now
from gofer_common.tables.runs import IS_HOLD

LOOK_AGAIN_S = 60  # in case the signal that ends a wait is lost


class WaitingError(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = min(seconds, LOOK_AGAIN_S)


@dataclass(frozen=True)
class Question:
    kind: Literal["approval", "unknown_action", "help"]
    text: str
    yes_label: str
    no_label: str
    timeout_s: float
    action_id: str | None = None


def wait_until(moment: datetime) -> None:
    if (left := (moment - now()).total_seconds()) > 0:
        raise WaitingError(left)


def own_workflow_id() -> str:
    return activity.info().workflow_id or ""


async def ask_person(
    platform: Platform,
    block_run: BlockRun,
    question: Question,
    while_open: Callable[[Pause], Awaitable[None]] | None = None,
) -> Pause:
    """Returns the pause once it has an answer or has run out, and waits until then."""
    db, org_id = platform.db, block_run.org_id
    asked = owned(Pause, org_id).where(
        Pause.block_run_id == block_run.id,
        Pause.action_id == question.action_id,
        col(Pause.created_at) >= block_run.created_at,  # a retry asks anew
    )
    pause = await db.first(asked) or await _open(platform, block_run, question)
    if pause.answer is None and while_open:
        await while_open(pause)
        pause = await db.get(Pause, org_id, pause.id, "pause")
    if pause.answer is None:
        await _set_status(platform, block_run.org_id, block_run.run_id, "paused")
        wait_until(pause.expires_at)
        unanswered = update(Pause).where(col(Pause.id) == pause.id, col(Pause.answer).is_(None))
        await db.execute(unanswered.values(answer="timeout", answered_at=now()))
        pause = await db.get(Pause, org_id, pause.id, "pause")
    await _set_status(platform, block_run.org_id, block_run.run_id, "running")
    return pause


async def is_held(platform: Platform, run: Run) -> bool:
    """Whether a restored run must wait on. Unless a person lets it go on, it is canceled."""
    if run.cancel_requested_at:
        return False
    db = platform.db
    holds = await db.all(owned(Pause, run.org_id).where(Pause.run_id == run.id, IS_HOLD))
    if any(hold.answer is None and hold.expires_at > now() for hold in holds):
        return True
    if any(hold.answer != "no" for hold in holds):
        await db.update(run, cancel_requested_at=now())
    elif not run.started_at:
        await db.update(run, status="queued")
    else:
        await _set_status(platform, run.org_id, run.id, "running")
    return False


async def _open(platform: Platform, block_run: BlockRun, question: Question) -> Pause:
    pause = Pause(
        id=new_id("pause"),
        org_id=block_run.org_id,
        run_id=block_run.run_id,
        block_run_id=block_run.id,
        workflow_id=own_workflow_id(),
        kind=question.kind,
        action_id=question.action_id,
        question=question.text[:10_000],
        yes_label=question.yes_label,
        no_label=question.no_label,
        expires_at=now() + timedelta(seconds=question.timeout_s),
    )
    await platform.db.add(pause)
    event = Event(
        type="pause",
        run_id=pause.run_id,
        text=pause.question,
        label=block_run.label,
        pause_id=pause.id,
    )
    await _set_status(platform, block_run.org_id, block_run.run_id, "paused")
    await platform.announce(pause.org_id, event)
    return pause


async def _set_status(platform: Platform, org_id: str, run_id: str, status: str) -> None:
    """A run is paused while any question is open. Its deadline moves on by that long."""
    change = update(Run).where(col(Run.id) == run_id)
    if status == "paused":
        change = change.where(col(Run.status) == "running")
    else:
        still_open = exists().where(col(Pause.run_id) == Run.id, col(Pause.answer).is_(None))
        change = change.where(col(Run.status) == "paused", ~still_open).values(
            deadline=col(Run.deadline) + (now() - col(Run.modified_at))
        )
    changed = await platform.db.execute(
        change.values(status=status, modified_at=now()).returning(col(Run.id))
    )
    if changed.first():
        event = Event(type="status", run_id=run_id, status=status)
        await platform.announce(org_id, event)
