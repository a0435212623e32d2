"""Questions that a run asks of a person, and their answers."""

from typing import Literal

from fastapi import APIRouter
from pydantic import Field
from sqlmodel import col, update

from gofer_api.context import AppContext, AppPlatform, Context
from gofer_api.runs.access import OwnRun
from gofer_api.wire import Body
from gofer_common import run_view, temporal
from gofer_common.errors import ConflictError, NotFoundError
from gofer_common.run_view import PauseView
from gofer_common.tables import Pause, Run, now

MAX_COMMENT_CHARS = 10_000

router = APIRouter(tags=["pauses"])


class Comment(Body):
    comment: str = Field("", max_length=MAX_COMMENT_CHARS)


class Answer(Comment):
    answer: Literal["yes", "no"]


@router.get("/runs/{run_id}/pauses")
async def list_pauses(run: OwnRun, platform: AppPlatform) -> list[PauseView]:
    """Open and closed, oldest first."""
    return await run_view.pauses(platform, run)


@router.post("/runs/{run_id}/pauses/{pause_id}")
async def answer_pause(run: OwnRun, pause_id: str, body: Answer, context: AppContext) -> PauseView:
    """`yes` approves, or says that the action happened. Only the first answer counts."""
    return await _answer(context, run, pause_id, body)


@router.post("/workflows/runs/{run_id}/continue")
async def continue_run(run: OwnRun, context: AppContext, body: Comment | None = None) -> PauseView:
    """Approve the run's one open approval."""
    asked = await run_view.pauses(context.platform, run, only_open=True)
    approvals = [pause.pause_id for pause in asked if pause.kind == "approval"]
    if len(approvals) != 1:
        hint = f" Answer each of its pauses at /v1/runs/{run.id}/pauses/{{id}}." if asked else ""
        raise ConflictError(
            f"Run {run.id} is waiting for {len(approvals) or 'no'} approvals.{hint}"
        )
    yes = Answer(answer="yes", comment=body.comment if body else "")
    return await _answer(context, run, approvals[0], yes)


async def record(context: Context, pause: Pause, given: Answer) -> None:
    """Raises ConflictError unless the question is still open."""
    db = context.platform.db
    answered = await db.execute(
        update(Pause)
        .where(col(Pause.id) == pause.id)
        .where(col(Pause.answer).is_(None), col(Pause.expires_at) > now())
        .values(answer=given.answer, comment=given.comment.strip() or None, answered_at=now())
        .returning(col(Pause.id))
    )
    if not answered.first():
        raise ConflictError(closed_because(await db.get(Pause, pause.org_id, pause.id, "pause")))
    await temporal.wake(context.temporal, pause.workflow_id)


def closed_because(pause: Pause) -> str | None:
    if pause.answer in ("yes", "no"):
        chosen = pause.yes_label if pause.answer == "yes" else pause.no_label
        return f"This question has already been answered: {chosen}."
    if pause.answer == "canceled":
        return "The run ended before this question was answered."
    if pause.answer or pause.expires_at <= now():
        return "This question has expired."
    return None


async def _answer(context: Context, run: Run, pause_id: str, given: Answer) -> PauseView:
    pause = await context.platform.db.get(Pause, run.org_id, pause_id, "pause")
    if pause.run_id != run.id:
        raise NotFoundError(f"Run {run.id} has no pause {pause_id}.")
    await record(context, pause, given)
    return next(p for p in await run_view.pauses(context.platform, run) if p.pause_id == pause_id)
