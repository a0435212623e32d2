"""A session's pictures: a screenshot for each action and a video, both from the screencast."""

import asyncio
import base64
import logging
import time
from collections.abc import Coroutine
from contextlib import suppress
from typing import IO, Any

from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

from gofer_browser.chromium import HEIGHT, WIDTH
from gofer_browser.video import Video
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.store import ArtifactKind
from gofer_common.tables import Artifact

log = logging.getLogger(__name__)

_JPEG = {"format": "jpeg", "quality": 70}
_FRAME_S = 0.3  # Chromium sends a frame only after the last ones were acknowledged
_CAPTURE_S = 5


class Camera:
    def __init__(self, platform: Platform, org_id: str, run_id: str) -> None:
        self._platform = platform
        self._org_id = org_id
        self.run_id = run_id  # of the block that is acting
        self._owner_run_id = run_id
        self._video = Video()
        self._devtools: CDPSession | None = None
        self._latest: bytes | None = None
        self._unpictured: list[str] = []  # actions that wait for the next frame
        self._timer: asyncio.TimerHandle | None = None
        self._recording = True
        self._closing_shot: asyncio.Task[bytes | None] | None = None
        self._acks: set[asyncio.Task[None]] = set()
        self._saves: set[asyncio.Task[None]] = set()

    async def watch(self, devtools: CDPSession) -> None:
        if self._devtools:
            self._devtools.remove_listener("Page.screencastFrame", self._on_frame)
            with suppress(PlaywrightError):
                await self._devtools.send("Page.stopScreencast")
        self._devtools = devtools
        devtools.on("Page.screencastFrame", self._on_frame)
        size = {"maxWidth": WIDTH, "maxHeight": HEIGHT}
        await devtools.send("Page.startScreencast", {**_JPEG, **size})

    def after_action(self, action_id: str) -> None:
        """The action's picture is the next frame; quick actions may share one."""
        self._unpictured.append(action_id)
        self._closing_shot = None
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(
                2 * _FRAME_S, lambda: _spawn(self._saves, self._catch_up())
            )

    def expect_the_end(self) -> None:
        """Take the last picture now, while the run is wound up. A further action voids it."""
        self._closing_shot = asyncio.create_task(self._capture())

    async def picture_for_model(self) -> str | None:
        jpeg = await self._capture()
        return (await self._store("screenshot_llm", "page.jpg", jpeg)).id if jpeg else None

    async def finish(self) -> None:
        """Store the last picture and the video. A dead browser leaves what it had sent."""
        self._recording, self.run_id = False, self._owner_run_id
        final = await (self._closing_shot or self._capture()) or self._latest
        if final:
            self._use(final, final=True)
            await self._video.add(final, time.monotonic())
        if file := await self._video.finish():
            await self._store("recording", "recording.webm", file)
        await asyncio.gather(*self._saves)
        self._video.discard()

    def _on_frame(self, event: dict[str, Any]) -> None:
        if self._recording and self._devtools:
            jpeg = base64.b64decode(event["data"])
            self._use(jpeg)
            _spawn(self._acks, self._record(self._devtools, jpeg, event["sessionId"]))

    async def _record(self, devtools: CDPSession, jpeg: bytes, frame_id: int) -> None:
        await asyncio.gather(self._video.add(jpeg, time.monotonic()), asyncio.sleep(_FRAME_S))
        with suppress(PlaywrightError):
            await devtools.send("Page.screencastFrameAck", {"sessionId": frame_id})

    async def _catch_up(self) -> None:
        """No frame followed the action: nothing changed, or the change fell between frames."""
        if self._recording and (jpeg := await self._capture() or self._latest) and self._recording:
            self._use(jpeg)
            await self._video.add(jpeg, time.monotonic())

    def _use(self, jpeg: bytes, final: bool = False) -> None:
        self._latest = jpeg
        actions, self._unpictured = self._unpictured, []
        if self._timer:
            self._timer.cancel()
            self._timer = None
        if actions or final:
            _spawn(self._saves, self._store_screenshots(jpeg, actions, final))

    async def _store_screenshots(self, jpeg: bytes, actions: list[str], final: bool) -> None:
        stored = await self._platform.store.put(
            self._org_id, self.run_id, "screenshot_final", "screenshot.jpg", jpeg
        )
        shared: dict[str, Any] = {**stored.model_dump(), "kind": "screenshot_action"}
        rows = [
            Artifact.model_validate(shared | {"id": new_id("a"), "action_id": each})
            for each in actions
        ]
        await self._platform.db.add(*rows, *([stored] if final else []))

    async def _capture(self) -> bytes | None:
        with suppress(PlaywrightError, TimeoutError):
            async with asyncio.timeout(_CAPTURE_S):
                if self._devtools:
                    options = {**_JPEG, "optimizeForSpeed": True}
                    shot = await self._devtools.send("Page.captureScreenshot", options)
                    return base64.b64decode(shot["data"])
        return None

    async def _store(self, kind: ArtifactKind, name: str, content: bytes | IO[bytes]) -> Artifact:
        artifact = await self._platform.store.put(self._org_id, self.run_id, kind, name, content)
        await self._platform.db.add(artifact)
        return artifact


def _spawn(tasks: set[asyncio.Task[None]], work: Coroutine[Any, Any, None]) -> None:
    async def logged() -> None:
        try:
            await work
        except Exception:  # a lost picture must not fail the run that it shows
            log.exception("A picture was not stored")

    task = asyncio.create_task(logged())
    tasks.add(task)
    task.add_done_callback(tasks.discard)
