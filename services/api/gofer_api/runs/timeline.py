"""What a run did: its blocks, each with its journal of actions."""

import asyncio
from datetime import datetime
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, JsonValue
from sqlmodel import col

from gofer_api.context import AppPlatform
from gofer_api.runs.access import OwnRun
from gofer_common import links
from gofer_common.db import owned
from gofer_common.run_view import wire_output
from gofer_common.settings import Settings
from gofer_common.tables import Artifact, BlockRun, JournalEntry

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
_ACTION_STATUSES = {"intended": "pending", "done": "completed"}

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


class TimelineBlock(BaseModel):
    workflow_run_block_id: str
    workflow_run_id: str
    organization_id: str
    block_type: str
    label: str
    status: str
    output: JsonValue
    failure_reason: str | None
    actions: list[TimelineAction]
    created_at: datetime
    modified_at: datetime


class TimelineItem(BaseModel):
    type: Literal["block"] = "block"
    block: TimelineBlock
    children: list["TimelineItem"] = []
    created_at: datetime
    modified_at: datetime


@router.get("/{run_id}/timeline")
async def get_timeline(run: OwnRun, platform: AppPlatform) -> list[TimelineItem]:
    """Blocks and their actions, oldest first."""
    db, org_id = platform.db, run.org_id
    blocks, journal, screenshots = await asyncio.gather(
        db.all(
            owned(BlockRun, org_id)
            .where(BlockRun.run_id == run.id)
            .order_by(col(BlockRun.created_at))
        ),
        db.all(
            owned(JournalEntry, org_id)
            .where(JournalEntry.run_id == run.id)
            .order_by(col(JournalEntry.position))
        ),
        db.all(
            owned(Artifact, org_id).where(
                Artifact.run_id == run.id, Artifact.kind == "screenshot_action"
            )
        ),
    )
    screenshot_of = {screenshot.action_id: screenshot for screenshot in screenshots}
    actions: dict[str, list[TimelineAction]] = {}
    for entry in journal:
        action = _action(platform.settings, entry, screenshot_of.get(entry.id))
        actions.setdefault(entry.block_run_id, []).append(action)
    return [_item(block, actions.get(block.id, [])) for block in blocks]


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


def _item(block: BlockRun, actions: list[TimelineAction]) -> TimelineItem:
    result = block.result or {}
    return TimelineItem(
        created_at=block.created_at,
        modified_at=block.modified_at,
        block=TimelineBlock(
            workflow_run_block_id=block.id,
            workflow_run_id=block.run_id,
            organization_id=block.org_id,
            block_type=block.block_type,
            label=block.label,
            status=block.status,
            output=wire_output(result.get("output")),
            failure_reason=result.get("failure_reason"),
            actions=actions,
            created_at=block.created_at,
            modified_at=block.modified_at,
        ),
    )
