"""A run as callers see it: in replies, in the last event of its stream, and in its webhook."""

import asyncio
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal, get_args

from pydantic import BaseModel, JsonValue
from sqlmodel import col

from gofer_common import links
from gofer_common.contracts.agent import BlockResult, Evidence, FinalStatus, MappedError
from gofer_common.db import owned
from gofer_common.platform import Platform
from gofer_common.settings import Settings
from gofer_common.tables import Artifact, BlockRun, ModelCall, Run

FINAL_STATUSES: tuple[str, ...] = get_args(FinalStatus)
_SCREENSHOTS = 10


class DownloadedFile(BaseModel):
    artifact_id: str
    url: str
    filename: str
    checksum: str  # SHA-256
    file_size: int


class Usage(BaseModel):
    model_calls: int
    input_tokens: int
    cached_input_tokens: int
    output_tokens: int
    cost_usd: float | None  # None when a model has no known price


class RunView(BaseModel):
    run_id: str
    run_type: str
    title: str
    status: str
    output: JsonValue
    failure_reason: str | None
    errors: list[MappedError]
    downloaded_files: list[DownloadedFile]
    recording_url: str | None
    screenshot_urls: list[str]  # the last few, newest first
    step_count: int
    run_request: dict[str, Any]
    created_at: datetime
    modified_at: datetime
    queued_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    failure_category: str | None
    evidence: list[Evidence]
    mode: Literal["live", "replay", "mixed"] | None  # None until a block has ended
    routine_id: str | None
    learned_routine_id: str | None
    usage: Usage
    trace_id: str | None


async def load(platform: Platform, run: Run) -> RunView:
    db, org_id = platform.db, run.org_id
    blocks, artifacts, calls = await asyncio.gather(
        db.all(
            owned(BlockRun, org_id)
            .where(BlockRun.run_id == run.id)
            .order_by(col(BlockRun.created_at))
        ),
        db.all(
            owned(Artifact, org_id)
            .where(Artifact.run_id == run.id)
            .order_by(col(Artifact.created_at))
        ),
        db.all(owned(ModelCall, org_id).where(ModelCall.run_id == run.id)),
    )
    return render(platform.settings, run, blocks, artifacts, calls)


def render(
    settings: Settings,
    run: Run,
    blocks: Sequence[BlockRun] = (),
    artifacts: Sequence[Artifact] = (),
    calls: Sequence[ModelCall] = (),
) -> RunView:
    results = [BlockResult.model_validate(block.result) for block in blocks if block.result]
    modes = {result.mode for result in results}
    recordings = [artifact for artifact in artifacts if artifact.kind == "recording"]
    return RunView(
        run_id=run.id,
        run_type=run.run_type,
        title=run.title,
        status=run.status,
        output=wire_output(run.output),
        failure_reason=run.failure_reason,
        errors=[MappedError.model_validate(error) for error in run.errors],
        downloaded_files=[_file(settings, a) for a in artifacts if a.kind == "download"],
        recording_url=links.artifact_url(settings, recordings[-1]) if recordings else None,
        screenshot_urls=[links.artifact_url(settings, a) for a in _last_screenshots(artifacts)],
        step_count=sum(result.steps for result in results),
        run_request=run.request,
        created_at=run.created_at,
        modified_at=run.modified_at,
        queued_at=run.created_at,
        started_at=run.started_at,
        finished_at=run.finished_at,
        failure_category=run.failure_category,
        evidence=[evidence for result in results for evidence in result.evidence],
        mode="mixed" if len(modes) > 1 else next(iter(modes), None),
        routine_id=next(filter(None, (result.routine_id for result in results)), None),
        learned_routine_id=next(filter(None, (r.learned_routine_id for r in results)), None),
        usage=_usage(calls),
        trace_id=run.traceparent.split("-")[1] if run.traceparent else None,
    )


def wire_output(output: JsonValue) -> JsonValue:
    """Skyvern's SDK raises on an output that is a bare number or boolean."""
    return {"value": output} if isinstance(output, int | float) else output


def _file(settings: Settings, artifact: Artifact) -> DownloadedFile:
    return DownloadedFile(
        artifact_id=artifact.id,
        url=links.artifact_url(settings, artifact),
        filename=artifact.filename,
        checksum=artifact.sha256,
        file_size=artifact.size,
    )


def _last_screenshots(artifacts: Sequence[Artifact]) -> list[Artifact]:
    # Actions that changed nothing on the screen share one object.
    pictures = {
        artifact.key: artifact
        for kind in ("screenshot_final", "screenshot_action")
        for artifact in reversed(artifacts)
        if artifact.kind == kind
    }
    return list(pictures.values())[:_SCREENSHOTS]


def _usage(calls: Sequence[ModelCall]) -> Usage:
    paid = [call for call in calls if not call.from_cache]
    costs = [call.cost_usd for call in paid if call.cost_usd is not None]
    return Usage(
        model_calls=len(paid),
        input_tokens=sum(call.input_tokens for call in paid),
        cached_input_tokens=sum(call.cached_input_tokens for call in paid),
        output_tokens=sum(call.output_tokens for call in paid),
        cost_usd=round(sum(costs), 8) if len(costs) == len(paid) else None,
    )
