"""The one source of a browser's pictures, for the camera and for people who watch."""

import asyncio
import base64
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

from gofer_browser.chores import Chores
from gofer_browser.chromium import HEIGHT, WIDTH

FRAME_S = 0.3  # Chromium sends a frame only after the last ones were acknowledged
_WATCHED_FRAME_S = 0.03
_STILL_S = 0.08
_RESTING_S = 1
_JPEG = {"format": "jpeg", "quality": 70}
_CAPTURE_S = 5

Listener = Callable[[bytes], None]


class Screen:
    def __init__(self) -> None:
        self.recorder: Listener | None = None
        self.viewers: set[Listener] = set()
        self._devtools: CDPSession | None = None
        self._last_data = ""
        self._shown: bytes | None = None
        self._still: asyncio.TimerHandle | None = None
        self._chores = Chores("A frame was lost")

    async def watch(self, devtools: CDPSession) -> None:
        if self._devtools:
            self._devtools.remove_listener("Page.screencastFrame", self._on_frame)
            with suppress(PlaywrightError):
                await self._devtools.send("Page.stopScreencast")
        self._devtools = devtools
        devtools.on("Page.screencastFrame", self._on_frame)
        size = {"maxWidth": WIDTH, "maxHeight": HEIGHT}
        await devtools.send("Page.startScreencast", {**_JPEG, **size})

    async def capture(self) -> bytes | None:
        with suppress(PlaywrightError, TimeoutError):
            async with asyncio.timeout(_CAPTURE_S):
                if self._devtools:
                    options = {**_JPEG, "optimizeForSpeed": True}
                    shot = await self._devtools.send("Page.captureScreenshot", options)
                    return self._picture(shot["data"])
        return None

    def add_viewer(self, viewer: Listener) -> None:
        self.viewers.add(viewer)
        self._shown = None
        self.look_again(0)

    def look_again(self, after_s: float = _STILL_S) -> None:
        """Chromium drops a frame that comes too soon, and it may have been the last."""
        if self._still:
            self._still.cancel()
        self._still = asyncio.get_running_loop().call_later(
            after_s, lambda: self._chores.spawn(self._refresh())
        )

    async def _refresh(self) -> None:
        if self.viewers:
            before = self._last_data
            jpeg = await self.capture()
            if self._last_data == before:  # or a newer frame has come meanwhile
                if jpeg and jpeg != self._shown:
                    self._show(jpeg)
                self.look_again(_RESTING_S)

    def _show(self, jpeg: bytes) -> None:
        self._shown = jpeg
        for viewer in self.viewers:
            viewer(jpeg)

    def _picture(self, data: str) -> bytes:
        """Every picture passes here."""
        return base64.b64decode(data)

    def _on_frame(self, event: dict[str, Any]) -> None:
        if self._devtools:
            self._chores.spawn(self._acknowledge(self._devtools, event["sessionId"]))
        jpeg = self._picture(event["data"])
        if self.recorder:
            self.recorder(jpeg)
        changed, self._last_data = event["data"] != self._last_data, event["data"]
        if self.viewers and changed:
            self._show(jpeg)
            self.look_again()

    async def _acknowledge(self, devtools: CDPSession, frame_id: int) -> None:
        await asyncio.sleep(_WATCHED_FRAME_S if self.viewers else FRAME_S)
        with suppress(PlaywrightError):
            await devtools.send("Page.screencastFrameAck", {"sessionId": frame_id})
