"""A run as callers see it: in replies, in the last event of its stream, and in its webhook.

An output may be 100 MB, so it is never parsed here: its stored JSON is spliced into the reply.
"""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import reduce
from typing import Any, Literal, get_args

from pydantic import BaseModel, JsonValue
from pydantic_core import to_json
from sqlalchemy import Text, cast, func, select
from sqlmodel import col

from gofer_common import links
from gofer_common.contracts.agent import Evidence, FinalStatus, MappedError
from gofer_common.contracts.llm import Spending
from gofer_common.db import Database, owned
from gofer_common.packing import Packed
from gofer_common.platform import Platform
from gofer_common.settings import Settings
from gofer_common.store import Store
from gofer_common.tables import (
    Artifact,
    BlockRun,
    BrowserSession,
    JournalEntry,
    ModelCall,
    Pause,
    Run,
    now,
)

FINAL_STATUSES: tuple[str, ...] = get_args(FinalStatus)
_SCREENSHOTS = 10
_EVIDENCE = 100

Mode = Literal["live", "replay", "mixed"]


class DownloadedFile(BaseModel):
    artifact_id: str
    url: str
    filename: str
    checksum: str  # SHA-256
    file_size: int


class Usage(BaseModel):
    model_calls: int = 0
    input_tokens: int = 0
    cached_input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0  # None when a model has no known price


class Attempt(BaseModel):
    attempt: int
    status: str
    failure_reason: str | None
    finished_at: datetime


class PauseView(BaseModel):
    pause_id: str
    run_id: str
    kind: str
    question: str
    yes_label: str
    no_label: str
    block_label: str
    action_id: str | None
    created_at: datetime
    expires_at: datetime
    url: str | None  # while it is open
    live_url: str | None  # then too: the run's browser, to watch or take over
    answer: str | None
    comment: str | None
    answered_at: datetime | None


class RunView(BaseModel):
    run_id: str
    run_type: str
    title: str
    status: str
    output: JsonValue = None
    failure_reason: str | None
    errors: list[MappedError]
    downloaded_files: list[DownloadedFile]
    recording_url: str | None
    recording_archived: bool = False  # Skyvern's `page.agent` needs it
    screenshot_urls: list[str]  # the last few, newest first
    step_count: int
    run_request: dict[str, Any]
    browser_session_id: str | None
    browser_profile_id: str | None
    attempt: int
    retry_pending: bool
    attempts: list[Attempt]  # those before this one
    created_at: datetime
    modified_at: datetime
    queued_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    workflow_id: str | None  # the version
    workflow_permanent_id: str | None
    parent_run_id: str | None
    rerun_of: str | None
    pauses: list[PauseView]  # the open ones
    failure_category: str | None
    evidence: list[Evidence]
    mode: Mode | None  # None until a browser block has ended
    routine_id: str | None
    learned_routine_id: str | None
    live_steps: list[str]
    untraced: list[str]
    usage: Usage
    savings: Spending  # by replays, against the runs that they were learned from
    trace_id: str | None


@dataclass(frozen=True)
class Progress:
    """What the other tables say of a run."""

    results: Sequence[dict[str, Any]] = ()
    steps: int = 0
    files: Sequence[Artifact] = ()
    screenshots: Sequence[Artifact] = ()
    usage: Usage | None = None
    pauses: Sequence[PauseView] = ()


async def as_json(platform: Platform, run: Run) -> bytes:
    """The whole RunView."""
    view, output = await asyncio.gather(
        load(platform, run), output_json(platform.store, run.output)
    )
    return spliced(view.model_dump_json(exclude={"output"}).encode(), output=output)


async def load(platform: Platform, run: Run) -> RunView:
    """All but the output."""
    db = platform.db
    artifacts = owned(Artifact, run.org_id).where(Artifact.run_id == run.id)
    (results, steps), files, screenshots, usage, asked = await asyncio.gather(
        _results_and_steps(db, run),
        db.all(
            artifacts.where(col(Artifact.kind).in_(("download", "recording"))).order_by(
                col(Artifact.created_at)
            )
        ),
        db.all(
            artifacts.where(col(Artifact.kind).in_(("screenshot_final", "screenshot_action")))
            .order_by(col(Artifact.kind).desc(), col(Artifact.created_at).desc())
            .limit(10 * _SCREENSHOTS)
        ),
        _usage(db, run),
        pauses(platform, run, only_open=True),
    )
    progress = Progress(results, steps, files, screenshots, usage, asked)
    return await asyncio.to_thread(render, platform.settings, run, progress)


def render(settings: Settings, run: Run, progress: Progress | None = None) -> RunView:
    progress = progress or Progress()

    def reported(field: str) -> list[Any]:
        return [result[field] for result in progress.results if result.get(field)]

    recordings = [file for file in progress.files if file.kind == "recording"]
    # Actions that changed nothing on the screen share one object.
    pictures = list({picture.key: picture for picture in progress.screenshots}.values())
    return RunView(
        run_id=run.id,
        run_type=run.run_type,
        title=run.title,
        status=run.status,
        failure_reason=run.failure_reason,
        errors=[MappedError.model_validate(error) for error in run.errors],
        downloaded_files=[_file(settings, a) for a in progress.files if a.kind == "download"],
        recording_url=links.artifact_url(settings, recordings[-1]) if recordings else None,
        screenshot_urls=[links.artifact_url(settings, a) for a in pictures[:_SCREENSHOTS]],
        step_count=progress.steps,
        run_request=run.request,
        browser_session_id=run.browser_session_id,
        browser_profile_id=run.browser_profile_id,
        attempt=run.attempt,
        retry_pending=run.retry_pending,
        attempts=[Attempt.model_validate(attempt) for attempt in run.attempts],
        created_at=run.created_at,
        modified_at=run.modified_at,
        queued_at=run.created_at,
        started_at=run.started_at,
        finished_at=run.finished_at,
        workflow_id=run.agent_version_id,
        workflow_permanent_id=run.agent_id,
        parent_run_id=run.parent_run_id,
        rerun_of=run.rerun_of,
        pauses=list(progress.pauses),
        failure_category=run.failure_category,
        evidence=[each for found in reported("evidence") for each in found][-_EVIDENCE:],
        mode=_mode(progress.results),
        routine_id=next(iter(reported("routine_id")), None),
        learned_routine_id=next(iter(reported("learned_routine_id")), None),
        live_steps=[each for found in reported("live_steps") for each in found][-_EVIDENCE:],
        untraced=[each for found in reported("untraced") for each in found][-_EVIDENCE:],
        usage=progress.usage or Usage(),
        savings=reduce(Spending.plus, map(Spending.model_validate, reported("saved")), Spending()),
        trace_id=run.traceparent.split("-")[1] if run.traceparent else None,
    )


async def pauses(platform: Platform, run: Run, only_open: bool = False) -> list[PauseView]:
    """Oldest first."""
    query = (
        select(Pause, col(BlockRun.label))
        .outerjoin(BlockRun, col(BlockRun.id) == Pause.block_run_id)
        .where(col(Pause.org_id) == run.org_id, col(Pause.run_id) == run.id)
        .order_by(col(Pause.created_at))
    )
    if only_open:
        query = query.where(col(Pause.answer).is_(None), col(Pause.expires_at) > now())
    views = []
    for row in (await platform.db.execute(query)).mappings():
        pause = Pause(**row)
        url = links.pause_url(platform.settings, pause) if pause.answer is None else None
        live = await live_url(platform, pause) if url else None
        label = row["label"] or run.id
        views.append(PauseView(pause_id=pause.id, block_label=label, url=url, live_url=live, **row))
    return views


async def live_url(platform: Platform, pause: Pause) -> str | None:
    """Whoever is asked for help may use the browser. An approver may not."""
    if pause.kind != "help":
        return None
    session = await platform.db.first(
        owned(BrowserSession, pause.org_id).where(
            BrowserSession.lane == pause.workflow_id, col(BrowserSession.closed_at).is_(None)
        )
    )
    return links.live_url(platform.settings, session, pause.expires_at) if session else None


async def output_json(store: Store, packed: Packed | None) -> bytes:
    if packed and "key" in packed:
        return await store.read(packed["key"])
    return to_json(wire_output(packed and packed["value"]))


def wire_output(output: JsonValue) -> JsonValue:
    """Skyvern's SDK raises on an output that is a bare number or boolean."""
    return {"value": output} if isinstance(output, int | float) else output


def spliced(document: bytes, **members: bytes) -> bytes:
    """A JSON object that isn't empty, with further members that are JSON already."""
    added = [part for name, value in members.items() for part in (f',"{name}":'.encode(), value)]
    return b"".join([document[:-1], *added, b"}"])


async def mode_of(db: Database, run: Run) -> Mode | None:
    return _mode((await _results_and_steps(db, run))[0])


def _mode(results: Iterable[dict[str, Any]]) -> Mode | None:
    modes = {result["mode"] for result in results if result.get("mode")}
    return "mixed" if len(modes) > 1 else next(iter(modes), None)


async def _results_and_steps(db: Database, run: Run) -> tuple[list[dict[str, Any]], int]:
    """A block that was cut short has no result, so its steps are counted in its journal."""
    journaled = (
        select(col(JournalEntry.block_run_id), func.max(JournalEntry.step).label("steps"))
        .where(col(JournalEntry.run_id) == run.id)
        .group_by(col(JournalEntry.block_run_id))
        .subquery()
    )
    inherited = (col(BlockRun.kept) & (col(BlockRun.created_at) < run.created_at)).label(
        "inherited"
    )
    has_news = cast(BlockRun.result, Text).regexp_match('"(mode|steps|evidence)"')
    found = await db.execute(
        select(col(BlockRun.result), journaled.c.steps, col(BlockRun.superseded), inherited)
        .outerjoin(journaled, journaled.c.block_run_id == BlockRun.id)
        .where(col(BlockRun.org_id) == run.org_id, col(BlockRun.run_id) == run.id)
        .where(has_news | (journaled.c.steps > 0))
        .order_by(col(BlockRun.created_at))
    )
    results, steps = [], 0
    for row in found:
        if row.result and not row.superseded:
            results.append(row.result)
        if not row.inherited:
            steps += max((row.result or {}).get("steps", 0), row.steps or 0)
    return results, steps


async def _usage(db: Database, run: Run) -> Usage:
    summed = ("input_tokens", "cached_input_tokens", "output_tokens", "cost_usd")
    query = select(
        func.count().label("model_calls"),
        func.count(col(ModelCall.cost_usd)).label("priced"),
        *(func.coalesce(func.sum(getattr(ModelCall, name)), 0).label(name) for name in summed),
    ).where(
        col(ModelCall.org_id) == run.org_id,
        col(ModelCall.run_id) == run.id,
        ~col(ModelCall.from_cache),
    )
    totals = (await db.execute(query)).mappings().one()
    cost = round(totals["cost_usd"], 8) if totals["priced"] == totals["model_calls"] else None
    return Usage.model_validate({**totals, "cost_usd": cost})


def _file(settings: Settings, artifact: Artifact) -> DownloadedFile:
    return DownloadedFile(
        artifact_id=artifact.id,
        url=links.artifact_url(settings, artifact),
        filename=artifact.filename,
        checksum=artifact.sha256,
        file_size=artifact.size,
    )
