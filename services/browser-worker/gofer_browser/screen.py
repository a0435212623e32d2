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
_STILL_S = 0.1
_JPEG = {"format": "jpeg", "quality": 70}
_CAPTURE_S = 5

Listener = Callable[[bytes], None]


class Screen:
    def __init__(self) -> None:
        self.recorder: Listener | None = None
        self.viewers: set[Listener] = set()
        self._devtools: CDPSession | None = None
        self._last_data = ""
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

    async def refresh(self) -> None:
        """Show viewers the page as it is: Chromium drops a frame that comes too soon."""
        before = self._last_data
        if self.viewers and (jpeg := await self.capture()) and self._last_data == before:
            for viewer in self.viewers:
                viewer(jpeg)

    def _picture(self, data: str) -> bytes:
        """Every picture passes here."""
        return base64.b64decode(data)

    def _on_frame(self, event: dict[str, Any]) -> None:
        if self._devtools:
            self._chores.spawn(self._acknowledge(self._devtools, event["sessionId"]))
        jpeg = self._picture(event["data"])
        for listener in filter(None, [self.recorder, *self.viewers]):
            listener(jpeg)
        changed, self._last_data = event["data"] != self._last_data, event["data"]
        if self.viewers and changed:
            if self._still:
                self._still.cancel()
            self._still = asyncio.get_running_loop().call_later(
                _STILL_S, lambda: self._chores.spawn(self.refresh())
            )

    async def _acknowledge(self, devtools: CDPSession, frame_id: int) -> None:
        await asyncio.sleep(_WATCHED_FRAME_S if self.viewers else FRAME_S)
        with suppress(PlaywrightError):
            await devtools.send("Page.screencastFrameAck", {"sessionId": frame_id})
