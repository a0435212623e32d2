"""A run's use of a browser session: its commands, each run once and in order."""

import asyncio
import time
from contextlib import suppress

from cachetools import LRUCache
from playwright.async_api import Download

from gofer_browser import observer, runtime
from gofer_browser.actions.hand import READY_S, Hand, next_change
from gofer_browser.aiming import first_ready
from gofer_browser.camera import Camera
from gofer_browser.checkpoints import Checkpoints
from gofer_browser.files import Files
from gofer_browser.frames import SeenFrame, visible_frames
from gofer_browser.passkeys import Passkeys
from gofer_browser.performance import Performance
from gofer_browser.rules import find_row, pick_row
from gofer_browser.seat import Seat
from gofer_browser.secrets import Secrets
from gofer_browser.sends import Sends
from gofer_browser.witness import PATIENCE_S, Witness
from gofer_common.bus import Message
from gofer_common.contracts import browser
from gofer_common.errors import SupersededError
from gofer_common.page_text.certainty import UndecidedError
from gofer_common.platform import Platform

_RECALLED = 20  # commands run one at a time, so only the last few are ever asked about


class Session:
    def __init__(self, platform: Platform, request: browser.OpenSession, seat: Seat) -> None:
        self.request = request
        self.seat, self.window = seat, seat.window
        self.block = browser.Begin(**request.model_dump() | {"epoch": 0})
        self.secrets = Secrets(platform.bus, self.block)
        self.secrets.masks = seat.masks
        self.files = Files(platform, self.block, seat.masks, seat.window.folder)
        self.camera = Camera(
            platform, request.org_id, request.run_id, seat.screen, not request.brief
        )
        self.tabs = seat.tabs
        seat.on_download = self._on_download
        self.passkeys = Passkeys(platform.bus, self.tabs)
        self.witness = Witness(self.tabs, self.files)
        self.checkpoints = Checkpoints(self.secrets, seat)
        self._platform = platform
        self.sends = Sends(platform.db)
        self.tabs.traffic.on_write = self.sends.on_write
        self._epoch = 0
        self._was_read = False
        self._outcomes: LRUCache[str, browser.Outcome] = LRUCache(_RECALLED)
        self.documents: dict[str, tuple[SeenFrame, str]] = {}

    def admit(self, epoch: int) -> None:
        if epoch < self._epoch:
            raise SupersededError("A newer attempt has taken over this browser session.")
        self._epoch = epoch

    async def begin(self, block: browser.Begin) -> browser.Begun:
        if block.block_run_id is None or block.block_run_id != self.block.block_run_id:
            self.witness.restart()
        self.block = self.secrets.block = self.files.block = block
        self.camera.run_id = block.run_id
        await asyncio.gather(self.passkeys.begin(block), self.secrets.begin())
        is_unused = not (self._outcomes or self._was_read)
        return browser.Begun(url=self.tabs.current.url, is_unused=is_unused)

    async def use_account(self, request: browser.UseAccount) -> browser.Begun:
        await self.seat.stored.use_account(request)
        return browser.Begun(url=self.tabs.current.url)

    async def checkpoint(self, request: browser.Checkpoint) -> Message:
        self._was_read = True
        await self.checkpoints.save(request.key, await self.witness.snapshot())
        await self.checkpoints.flush()
        return Message()

    async def restore(self, request: browser.Checkpoint) -> browser.Restored:
        return await self.checkpoints.restore(request.key, request.with_page, self.witness)

    async def observe(self, request: browser.Observe) -> browser.Observation:
        self._was_read = True
        await self.tabs.settle()
        problems = await self.files.finish()
        sight = await observer.look(self.tabs, self.block.goal, request, not self.request.brief)
        self.documents = sight.documents
        pictured = request.screenshot or sight.needs_picture
        names = ", ".join(dict.fromkeys(f'"{file.name}"' for file in self.files.saved[-50:]))
        extra = [*([f"downloaded so far: {names}"] if names else []), *problems]
        return browser.Observation(
            url=self.tabs.current.url,
            text="\n".join([sight.text, *(f"({line})" for line in extra)]),
            elements=sight.elements,
            folded=sight.folded,
            screenshot_id=await self.camera.picture_for_model() if pictured else None,
        )

    async def recall(self, request: browser.Recall) -> browser.Recalled:
        return browser.Recalled(outcome=self._outcomes.get(request.command_id))

    async def act(self, act: browser.Act) -> browser.Outcome:
        if act.command_id not in self._outcomes:
            if self.tabs.current.is_closed():
                await self.tabs.settle()
            await self.passkeys.attach()
            # Until it is known, whoever recalls this command must presume the worst.
            self._outcomes[act.command_id] = browser.Outcome(
                error="it was interrupted", category="unknown", performed=True, sent=True
            )
            self._outcomes[act.command_id] = await Performance(self, act).run()
            scrolls = self.request.options.max_screenshot_scrolls
            if not (scrolls and await self.camera.take_tall(act.command_id, 1 + scrolls)):
                self.camera.after_action(act.command_id)
        return self._outcomes[act.command_id]

    async def choose(self, request: browser.Choose) -> browser.Chosen:
        return browser.Chosen(index=await first_ready(self.hand(), request))

    def hand(self) -> Hand:
        frame = self.tabs.current.main_frame
        parts = self._platform, self.tabs, self.files, self.secrets, self.seat.screen
        return Hand(*parts, frame, self.block.element_timeout_s or READY_S)

    async def verify(self, request: browser.Verify) -> browser.Verified:
        verified = await self.witness.verify(request)
        self.camera.expect_the_end()
        return verified

    async def read(self, request: browser.Read) -> browser.Readings:
        deadline = time.monotonic() + PATIENCE_S * request.patient
        while True:
            found = await self._read(request)
            in_row = {heading.casefold() for heading in found.row}
            whole = all(
                texts or label.casefold() in in_row for label, texts in found.beside.items()
            )
            if whole or time.monotonic() >= deadline:
                return found
            await next_change(self.tabs)
            await self.tabs.settle()

    async def _read(self, request: browser.Read) -> browser.Readings:
        readings = browser.Readings(beside={label: [] for label in request.labels})
        rows = []
        for seen in await visible_frames(self.tabs.current):
            with suppress(runtime.FrameGoneError, UndecidedError):
                found = await runtime.call(seen.frame, "valuesBeside", request.labels)
                for label, values in zip(request.labels, found, strict=True):
                    readings.beside[label] += [v for v in values if v not in readings.beside[label]]
                if request.rule:
                    rows.append(await pick_row(seen.frame, request.rule, []))
                elif request.where:
                    rows.append(await find_row(seen.frame, request.where))
        readings.row = rows[0] if len(rows) == 1 else {}
        return readings

    def _on_download(self, download: Download) -> None:
        self.files.on_download(download)
        for awaited in ("download", "popup"):  # a tab opened for a file never shows a page
            self.tabs.traffic.done(awaited)
