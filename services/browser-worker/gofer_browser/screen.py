"""The one source of a browser's pictures, for the camera and for people who watch."""

import asyncio
import base64
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any

from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

from gofer_browser.censor import Censor
from gofer_browser.chores import Chores
from gofer_browser.chromium import HEIGHT, WIDTH
from gofer_browser.runtime import FrameGoneError
from gofer_common.errors import BrowserError

FRAME_S = 0.3  # Chromium sends a frame only after the last ones were acknowledged
_WATCHED_FRAME_S = 0.03
_STILL_S = 0.08
_RESTING_S = 1
_JPEG = {"format": "jpeg", "quality": 70}
_SCREENCAST = {**_JPEG, "maxWidth": WIDTH, "maxHeight": HEIGHT, "maxFramesInFlight": 1}
_CAPTURE_S = 5

Listener = Callable[[bytes], None]


class Screen:
    def __init__(self, censor: Censor) -> None:
        self.censor = censor
        self._unchecked: dict[str, Any] | None = None
        self._acknowledging = asyncio.Lock()
        self._checking = asyncio.Lock()
        self.recorder: Listener | None = None
        self.viewers: set[Listener] = set()
        self._devtools: CDPSession | None = None
        self._is_casting = False
        self._last_data = ""
        self._shown: bytes | None = None
        self._still: asyncio.TimerHandle | None = None
        self._chores = Chores("A frame was lost")

    async def watch(self, devtools: CDPSession, is_blank: bool) -> None:
        """A blank tab is filmed from its first page on, or once somebody watches."""
        if self._devtools:
            self._devtools.remove_listener("Page.screencastFrame", self._on_frame)
            with suppress(PlaywrightError):
                await self._devtools.send("Page.stopScreencast")
        self._devtools = devtools
        devtools.on("Page.screencastFrame", self._on_frame)
        self._is_casting = False
        if is_blank and not self.viewers:
            devtools.once("Page.frameNavigated", lambda _: self._chores.spawn(self._cast()))
        else:
            await self._cast()

    async def _cast(self) -> None:
        if self._devtools and not self._is_casting:
            self._is_casting = True
            with suppress(PlaywrightError):  # the tab has closed
                await self._devtools.send("Page.startScreencast", _SCREENCAST)

    async def capture(self) -> bytes | None:
        if not (devtools := self._devtools):
            return None

        async def shot() -> bytes:
            taken = await devtools.send(
                "Page.captureScreenshot", {**_JPEG, "optimizeForSpeed": True}
            )
            return base64.b64decode(taken["data"])

        with suppress(PlaywrightError, TimeoutError, FrameGoneError, BrowserError):
            async with asyncio.timeout(_CAPTURE_S):
                return await (self.censor.cover(devtools, shot) if self.censor.masks else shot())
        return None

    async def capture_tall(self, screens: int) -> bytes | None:
        """From the page's top. Never once it knows a secret: only the viewport can be checked."""
        if not (devtools := self._devtools) or self.censor.masks:
            return None
        with suppress(PlaywrightError, TimeoutError):
            async with asyncio.timeout(_CAPTURE_S):
                page = (await devtools.send("Page.getLayoutMetrics"))["cssContentSize"]
                size = {"width": min(page["width"], WIDTH), "height": page["height"]}
                size["height"] = min(size["height"], screens * HEIGHT)
                area = {"clip": {"x": 0, "y": 0, "scale": 1, **size}, "captureBeyondViewport": True}
                taken = await devtools.send("Page.captureScreenshot", _JPEG | area)
                return base64.b64decode(taken["data"])
        return None

    def blanked(self) -> AbstractAsyncContextManager[None]:
        assert self._devtools
        return self.censor.blanked(self._devtools)

    def add_viewer(self, viewer: Listener) -> None:
        self.viewers.add(viewer)
        self._shown = None
        self._chores.spawn(self._cast())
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

    def _on_frame(self, event: dict[str, Any]) -> None:
        if self._devtools:
            self._chores.spawn(self._acknowledge(self._devtools, event["sessionId"]))
        if self.censor.masks:
            self._unchecked = event
            self._chores.spawn(self._check_newest())
        else:
            self._pass_on(event, base64.b64decode(event["data"]))

    async def _check_newest(self) -> None:
        """A frame that can't be shown to be free of secrets is dropped, or taken again."""
        async with self._checking:
            event, self._unchecked = self._unchecked, None
            if event is None or not (self.recorder or self.viewers):
                return
            with suppress(FrameGoneError, BrowserError):
                exposure = await self.censor.exposure()
                if exposure.exposed:
                    if jpeg := await self.capture():
                        self._pass_on(event, jpeg)
                elif event["metadata"].get("timestamp", 0) >= exposure.page.accounted_from:
                    self._pass_on(event, base64.b64decode(event["data"]))

    def _pass_on(self, event: dict[str, Any], jpeg: bytes) -> None:
        if self.recorder:
            self.recorder(jpeg)
        changed, self._last_data = event["data"] != self._last_data, event["data"]
        if self.viewers and changed:
            self._show(jpeg)
            self.look_again()

    async def _acknowledge(self, devtools: CDPSession, frame_id: int) -> None:
        # An older Chromium has three frames under way at a time. Taking turns spaces them evenly.
        async with self._acknowledging:
            await asyncio.sleep(_WATCHED_FRAME_S / 3 if self.viewers else FRAME_S)
        with suppress(PlaywrightError):
            await devtools.send("Page.screencastFrameAck", {"sessionId": frame_id})
