"""What a run did: its blocks, each with its journal of actions, and a loop's blocks inside it."""

import asyncio
from bisect import bisect_left
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, JsonValue
from pydantic_core import from_json, to_json
from sqlalchemy import Select, Text, case, cast, func, select
from sqlmodel import col

from gofer_api.context import AppPlatform
from gofer_api.runs.access import OwnRun
from gofer_api.wire import JSON, RawJson
from gofer_common import links
from gofer_common.db import owned
from gofer_common.errors import NotFoundError
from gofer_common.run_view import wire_output
from gofer_common.settings import Settings
from gofer_common.tables import Artifact, BlockRun, JournalEntry, ModelCall, Run
from gofer_common.tables.runs import PATH_DIGITS

# Skyvern's names, where they differ.
_ACTION_TYPES = {
    "fill": "input_text",
    "select": "select_option",
    "check": "checkbox",
    "upload": "upload_file",
    "download": "download_file",
    "press": "keypress",
    "goto": "goto_url",
    "back": "go_back",
    "tab": "switch_tab",
    "done": "complete",
    "stop": "terminate",
}
_ACTION_STATUSES = {"intended": "pending", "started": "pending", "done": "completed"}
_INLINE_BYTES = 4 * 1024**2  # of all outputs together

router = APIRouter(prefix="/runs", tags=["runs"])


class TimelineAction(BaseModel):
    action_id: str
    action_type: str
    status: str
    reasoning: str
    step_order: int
    action_order: int
    created_at: datetime

    summary: str
    replayed: bool
    committed: bool
    error: str | None
    screenshot_artifact_id: str | None
    screenshot_url: str | None
    model_calls: int = 0  # since the action before
    cost_usd: float = 0


class TimelineBlock(BaseModel):
    workflow_run_block_id: str
    parent_workflow_run_block_id: str | None = None
    workflow_run_id: str
    organization_id: str
    block_type: str
    label: str
    status: str
    output: JsonValue
    failure_reason: str | None
    current_index: int | None
    actions: list[TimelineAction]
    created_at: datetime
    modified_at: datetime

    iteration: list[int]  # of each loop around it, outermost first
    kept: bool
    superseded: bool
    output_url: str | None  # in place of a large `output`


class TimelineItem(BaseModel):
    type: Literal["block"] = "block"
    block: TimelineBlock
    children: list["TimelineItem"] = []
    created_at: datetime
    modified_at: datetime


@router.get("/{run_id}/timeline", response_model=list[TimelineItem])
async def get_timeline(run: OwnRun, platform: AppPlatform) -> Response:
    """Blocks and their actions, oldest first. A loop's `children` are in the order of its items."""
    db, org_id = platform.db, run.org_id
    journal = owned(JournalEntry, org_id).where(JournalEntry.run_id == run.id)
    screenshots = owned(Artifact, org_id).where(
        Artifact.run_id == run.id, Artifact.kind == "screenshot_action"
    )
    # Plain rows, read in a thread: a long run has tens of thousands.
    found = await asyncio.gather(
        db.execute(_blocks(run)),
        db.execute(journal.order_by(col(JournalEntry.position))),
        db.execute(screenshots),
        db.execute(owned(ModelCall, org_id).where(ModelCall.run_id == run.id)),
    )
    return RawJson(
        await asyncio.to_thread(lambda: _timeline(platform.settings, *(r.all() for r in found)))
    )


@router.get("/{run_id}/blocks/{block_run_id}/output", response_model=JsonValue)
async def get_block_output(run: OwnRun, block_run_id: str, platform: AppPlatform) -> Response:
    """The output as it is, whatever its size."""
    query = select(col(BlockRun.output)).where(
        col(BlockRun.run_id) == run.id, col(BlockRun.id) == block_run_id
    )
    row = (await platform.db.execute(query)).first()
    if row is None:
        raise NotFoundError(f"Run {run.id} has no block run {block_run_id}.")
    packed = row.output or {"value": None}
    if "key" not in packed:
        return RawJson(to_json(packed["value"]))
    length = {"content-length": str(packed["size"])}
    return StreamingResponse(platform.store.stream(packed["key"]), headers=length, media_type=JSON)


def _blocks(run: Run) -> Select[Any]:
    """Without their memos, and with their outputs, as text, only until those grow too large."""
    output = cast(BlockRun.output, Text)
    order = (col(BlockRun.created_at), col(BlockRun.id))
    fits = func.sum(func.octet_length(output)).over(order_by=order) <= _INLINE_BYTES
    wanted = BlockRun.model_fields.keys() - {"output", "memo"}
    return (
        select(
            *(getattr(BlockRun, name) for name in sorted(wanted)),
            case((fits | (output == "null"), output)).label("output"),
        )
        .where(col(BlockRun.org_id) == run.org_id, col(BlockRun.run_id) == run.id)
        .order_by(*order)
    )


def _timeline(
    settings: Settings,
    blocks: Sequence[Any],
    journal: Sequence[Any],
    screenshots: Sequence[Any],
    calls: Sequence[Any],
) -> bytes:
    screenshot_of = {screenshot.action_id: screenshot for screenshot in screenshots}
    actions: dict[str, list[TimelineAction]] = {}
    for entry in journal:
        action = _action(settings, entry, screenshot_of.get(entry.id))
        actions.setdefault(entry.block_run_id, []).append(action)
    _charge(calls, actions, blocks)

    top: list[TimelineItem] = []
    # A retry may do a loop again. Rows come oldest first, so its blocks find the row of their time.
    latest: dict[tuple[str, str], TimelineItem] = {}
    loops: dict[str, TimelineItem] = {}
    for row in blocks:
        item = latest[row.label, row.path] = _item(settings, row, actions.get(row.id, []))
        if loop := latest.get((row.loop_label, row.path[:-PATH_DIGITS])):
            item.block.parent_workflow_run_block_id = loop.block.workflow_run_block_id
            loops[loop.block.workflow_run_block_id] = loop
        (loop.children if loop else top).append(item)
    for loop in loops.values():
        loop.children.sort(key=lambda child: child.block.iteration)
    return to_json(top)


def _charge(
    calls: Sequence[Any], actions: dict[str, list[TimelineAction]], blocks: Sequence[Any]
) -> None:
    """A call goes to the next action that the model chose in a block that was running then."""
    chosen = sorted(
        (
            (action.created_at, block.created_at, action)
            for block in blocks
            for action in actions.get(block.id, [])
            if not action.replayed
        ),
        key=lambda each: each[0],
    )
    for call in calls:
        at = bisect_left(chosen, call.created_at, key=lambda each: each[0])
        if at < len(chosen) and chosen[at][1] <= call.created_at and not call.from_cache:
            chosen[at][2].model_calls += 1
            chosen[at][2].cost_usd += call.cost_usd or 0


def _action(settings: Settings, entry: JournalEntry, screenshot: Artifact | None) -> TimelineAction:
    return TimelineAction(
        action_id=entry.id,
        action_type=_ACTION_TYPES.get(entry.kind, entry.kind),
        status=_ACTION_STATUSES.get(entry.state, entry.state),
        reasoning=entry.reasoning,
        step_order=entry.step,
        action_order=entry.position,
        created_at=entry.created_at,
        summary=entry.summary,
        replayed=entry.replayed,
        committed=entry.committed,
        error=(entry.outcome or {}).get("error"),
        screenshot_artifact_id=screenshot.id if screenshot else None,
        screenshot_url=links.artifact_url(settings, screenshot) if screenshot else None,
    )


def _item(settings: Settings, row: Any, actions: list[TimelineAction]) -> TimelineItem:
    packed = (from_json(row.output) or {"value": None}) if row.output else {}
    elsewhere = links.public_url(settings, f"/v1/runs/{row.run_id}/blocks/{row.id}/output")
    iteration = [
        int(row.path[at : at + PATH_DIGITS]) for at in range(0, len(row.path), PATH_DIGITS)
    ]
    return TimelineItem(
        created_at=row.created_at,
        modified_at=row.modified_at,
        block=TimelineBlock(
            workflow_run_block_id=row.id,
            workflow_run_id=row.run_id,
            organization_id=row.org_id,
            block_type=row.block_type,
            label=row.label,
            status=row.status,
            output=wire_output(packed.get("value")),
            failure_reason=(row.result or {}).get("failure_reason"),
            current_index=iteration[-1] if iteration else None,
            actions=actions,
            created_at=row.created_at,
            modified_at=row.modified_at,
            iteration=iteration,
            kept=row.kept,
            superseded=row.superseded,
            output_url=None if "value" in packed or row.status == "running" else elsewhere,
        ),
    )
