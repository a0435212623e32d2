"""A caller takes the model's place in the step loop. Only the api writes this block."""

import asyncio
import json
import secrets
import time
from contextlib import AsyncExitStack
from typing import Literal

from sqlmodel import col, select

from gofer_common import browser_sessions
from gofer_common.bus import Message, Request
from gofer_common.contracts import browser, driving
from gofer_common.contracts.agent import BlockResult
from gofer_common.contracts.driving import Ending, Sight, StepResult
from gofer_common.errors import ConflictError, InvalidError
from gofer_common.tables import BrowserSession, Run
from gofer_orchestrator.blocks.base import completed
from gofer_orchestrator.blocks.browser_block import BrowserBlock
from gofer_orchestrator.context import Context
from gofer_orchestrator.engine import drive, moving
from gofer_orchestrator.engine.collected import gatherings, listing_of, sample
from gofer_orchestrator.engine.executor import history_line
from gofer_orchestrator.engine.guards import Guards
from gofer_orchestrator.engine.job import Job, Workbench
from gofer_orchestrator.engine.reply import Move
from gofer_orchestrator.engine.sign_in import LoginRejectedError
from gofer_orchestrator.journal import outcome_of

_CHECK_S = 1


class Driven(BrowserBlock):
    block_type: Literal["driven"] = "driven"
    goal: str = ""

    async def run(self, ctx: Context) -> BlockResult:
        return await self.pursue(ctx, self.goal)

    async def drive(self, ctx: Context, job: Job) -> BlockResult:
        bench, _ = await drive.prepare(ctx, job)
        return completed({"ended": await _Wheel(bench).hold()})


class _Wheel:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._guards = Guards(bench)
        self._page: browser.Observation | None = None  # what the caller's refs point into
        self._page_id = ""
        self._turn = asyncio.Lock()
        self._used_at = time.monotonic()
        self._over: asyncio.Future[Ending] = asyncio.Future()

    async def hold(self) -> Ending:
        bus, owner = self._bench.ctx.platform.bus, self._bench.browser.id
        async with AsyncExitStack() as stack:
            stack.callback(self._over.cancel)
            stack.push_async_callback(await bus.serve(driving.LOOK, self._look, owner))
            stack.push_async_callback(await bus.serve(driving.STEER, self._steer, owner))
            stack.push_async_callback(await bus.serve(driving.RELEASE, self._release, owner))
            stack.push_async_callback(await bus.serve(driving.READY, self._ready, owner))
            while not self._over.done():
                await asyncio.wait([self._over], timeout=_CHECK_S)
                if (ending := await self._reason_to_end()) and not self._turn.locked():
                    self._end(ending)
            return self._over.result()

    def _end(self, ending: Ending) -> None:
        if not self._over.done():
            self._over.set_result(ending)

    async def _reason_to_end(self) -> Ending | None:
        db, run = self._bench.ctx.platform.db, self._bench.ctx.run
        session = await db.get(BrowserSession, run.org_id, self._bench.browser.id, "session")
        if browser_sessions.status(session) != "running":
            return "session_ended"
        waiting = select(Run.id).where(
            Run.org_id == run.org_id,
            Run.browser_key == run.browser_key,
            Run.id != run.id,
            col(Run.finished_at).is_(None),
        )
        if await db.first(waiting):
            return "gave_way"
        return "idle" if time.monotonic() - self._used_at > driving.IDLE_MINUTES * 60 else None

    async def _ready(self, _: Request) -> Message:
        if self._over.done():
            raise ConflictError("Nothing was done: the session is changing hands. Observe it.")
        self._used_at = time.monotonic()
        return Message()

    async def _release(self, _: Request) -> Message:
        if self._turn.locked():
            raise ConflictError("An action is under way. Wait for it, or cancel the run.")
        self._end("released")
        return Message()

    async def _look(self, request: driving.Look) -> Sight:
        async with self._turn:
            await self._ready(request)
            return await self._sight(request, lists=bool(request.find or request.whole))

    async def _steer(self, request: driving.Steer) -> Sight:
        async with self._turn:
            await self._ready(request)
            page, entries = self._checked_page(request), self._bench.journal.entries
            first, results, self._page = len(entries), [], None
            try:
                for step in request.steps:
                    results.append(await self._take(page, step))
                    if results[-1].error:
                        break
            except Exception as error:
                # The run deals with it as with any block's, and so settles what may have been sent.
                if not self._over.done():
                    self._over.set_exception(error)
                raise
            outcomes = [outcome_of(entry) for entry in entries[first:]]
            sight = await self._sight(
                driving.Looking(), lists=any(entry.kind == "collect" for entry in entries[first:])
            )
            sight.results = results
            if names := {name for outcome in outcomes for name in outcome.downloads}:
                files = await self._bench.ctx.downloads()
                sight.downloaded_files = [file for file in files if file["filename"] in names]
            self._used_at = time.monotonic()
            return sight

    def _checked_page(self, request: driving.Steer) -> browser.Observation:
        """Each page numbers its refs anew, so those of an older one would hit other controls."""
        if self._page is None or request.observation_id != self._page_id:
            raise ConflictError(
                "Nothing was done: that is not the latest observation, and its refs may now mean "
                "other controls. Observe the page, and see whether the actions are still needed."
            )
        for step in request.steps:
            if step.action.ref is not None and step.action.ref not in self._page.elements:
                raise InvalidError(
                    f'Nothing was done: the last observation has no ref "{step.action.ref[:50]}".'
                )
        return self._page

    async def _take(self, page: browser.Observation, step: driving.Step) -> StepResult:
        try:
            entry = await moving.make(self._bench, self._guards, page, Move(**dict(step)), 0, "")
        except LoginRejectedError as error:
            return StepResult(text=f"FAILED: {error}", error=str(error), committed=False)
        outcome = outcome_of(entry)
        rejection = f"The site answered HTTP {outcome.rejected}." if outcome.rejected else None
        return StepResult(
            text=history_line(entry).removeprefix("- "),
            error=outcome.error or rejection,
            committed=entry.committed,
        )

    async def _sight(self, how: driving.Looking, lists: bool) -> Sight:
        bench, job = self._bench, self._bench.job
        fields = how.model_dump(include=set(driving.Looking.model_fields))
        page = self._page = await bench.browser.call(browser.OBSERVE, **fields)
        self._guards.see(page)
        self._page_id, text = secrets.token_hex(3), page.text
        if lists and (gathered := gatherings(bench)):
            listing = await listing_of(bench, gathered[-1])
            text += "\n" + sample(len(gathered), listing, how.find, whole=True)
        files = [f"Files to upload from: {json.dumps(job.files, ensure_ascii=False)}"]
        return Sight(
            run_id=bench.ctx.run.id,
            observation_id=self._page_id,
            url=page.url,
            text=text,
            folded=page.folded,
            screenshot_id=page.screenshot_id,
            offers=job.secret_lines + (files if job.files else []),
        )
