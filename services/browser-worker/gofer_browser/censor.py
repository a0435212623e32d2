"""Keeps secrets that a page shows out of its pictures.

Each frame's text is checked here, outside the page. Only a page that shows a secret is measured,
through DevTools, so that it can't tell which of its texts was one.
"""

import asyncio
import io
import re
from bisect import bisect_right
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import accumulate
from typing import Any
from weakref import WeakKeyDictionary

from PIL import Image, ImageDraw
from playwright.async_api import CDPSession, Frame, Page

from gofer_browser import runtime
from gofer_common.errors import BrowserError
from gofer_common.masking import Masks

Box = tuple[float, float, float, float]  # left, top, right and bottom, in the viewport

_MARGIN = 3
_FRAME_S = 2
_FRAMES = ("IFRAME", "FRAME", "OBJECT", "EMBED")


@dataclass(frozen=True)
class Shown:
    """What is known of one frame."""

    version: str = ""
    secrets_known: int = 0
    in_text: bool = False
    in_fields: bool = False
    lately: bool = False  # one was in text that has just left the page
    accounted_from: float = 0  # seconds since the epoch

    @property
    def exposed(self) -> bool:
        return self.in_text or self.in_fields or self.lately


@dataclass(frozen=True)
class Exposure:
    page: Shown
    in_frames: bool

    @property
    def exposed(self) -> bool:
        return self.page.exposed or self.in_frames


class Censor:
    def __init__(self, masks: Masks, current: Callable[[], Page]) -> None:
        self.masks = masks
        self._current = current
        self._checked: WeakKeyDictionary[Frame, Shown] = WeakKeyDictionary()

    async def exposure(self) -> Exposure:
        """Raises FrameGoneError or BrowserError if the page can't be asked."""
        page = self._current()
        inner = [frame for frame in page.frames if frame.url and frame.parent_frame]
        shown, in_frames = await asyncio.gather(
            self._check(page.main_frame), asyncio.gather(*map(self._check_inner, inner))
        )
        return Exposure(shown, any(in_frames))

    async def cover(
        self, devtools: CDPSession, capture: Callable[[], Awaitable[bytes]]
    ) -> bytes | None:
        """A new picture, with its secrets painted over. None if they came or went meanwhile."""
        before = await self.exposure()
        boxes = await self._boxes(devtools, before)
        jpeg = await capture()
        after = await self.exposure()
        later = await self._boxes(devtools, after)
        document, later_document = (each.page.version.split()[0] for each in (before, after))
        flickered = after.page.lately and after.page.version != before.page.version
        if flickered or document != later_document or len(later) != len(boxes):
            return None
        # What moved meanwhile is covered all along its way.
        swept = [
            (*map(min, a[:2], b[:2]), *map(max, a[2:], b[2:]))
            for a, b in zip(boxes, later, strict=True)
        ]
        return await asyncio.to_thread(_painted, jpeg, swept) if swept else jpeg

    @asynccontextmanager
    async def blanked(self, devtools: CDPSession) -> AsyncIterator[None]:
        """For printing, which can't be painted over: the page's own text is changed for a while."""
        changed: dict[int, str] = {}
        if self.masks and (await self.exposure()).page.in_text:
            layout = await _Layout.of(devtools)
            changed = {
                layout.node_id(index): layout.source(index)
                for index in layout.with_secrets(self.masks)
            }
            await devtools.send("DOM.getDocument", {"depth": 0})
        found = {"backendNodeIds": list(changed)}
        nodes = (
            (await devtools.send("DOM.pushNodesByBackendIdsToFrontend", found))["nodeIds"]
            if changed
            else []
        )
        try:
            for node, text in zip(nodes, changed.values(), strict=True):
                hidden = self.masks.scrub(text)
                await devtools.send(
                    "DOM.setNodeValue", {"nodeId": node, "value": hidden if hidden != text else "…"}
                )
            yield
        finally:
            for node, text in zip(nodes, changed.values(), strict=True):
                await devtools.send("DOM.setNodeValue", {"nodeId": node, "value": text})

    async def _check(self, frame: Frame) -> Shown:
        def has_secret(text: str) -> bool:
            return bool(self.masks.spans(" ".join(text.split())))

        count, known = len(self.masks.secrets), self._checked.get(frame, Shown())
        version = known.version if known.secrets_known == count else ""
        said = await runtime.call(frame, "shownText", version, limit_s=_FRAME_S)
        unchanged = said["version"] == version
        shown = self._checked[frame] = Shown(
            said["version"],
            count,
            known.in_text if unchanged else has_secret(said["text"]),
            any(map(has_secret, said["values"])),
            known.lately if unchanged else has_secret(said["gone"]),
            said["accountedFrom"],
        )
        return shown

    async def _check_inner(self, frame: Frame) -> bool:
        try:
            return (await self._check(frame)).exposed
        except (runtime.FrameGoneError, BrowserError):
            return True

    async def _boxes(self, devtools: CDPSession, exposure: Exposure) -> list[Box]:
        if not exposure.exposed:
            return []
        layout = await _Layout.of(devtools)
        return [
            *layout.text_boxes(self.masks),
            *layout.element_boxes(self.masks, exposure.in_frames),
        ]


class _Layout:
    """The main document, as `DOMSnapshot` gives it: columns of numbers, and a table of strings."""

    def __init__(self, snapshot: dict[str, Any]) -> None:
        self._strings: list[str] = [*snapshot["strings"], ""]  # -1 stands for no string
        self._document = snapshot["documents"][0]
        self._nodes, self._layout = self._document["nodes"], self._document["layout"]

    @classmethod
    async def of(cls, devtools: CDPSession) -> "_Layout":
        return cls(await devtools.send("DOMSnapshot.captureSnapshot", {"computedStyles": []}))

    def node_id(self, index: int) -> int:
        return int(self._nodes["backendNodeId"][self._layout["nodeIndex"][index]])

    def source(self, index: int) -> str:
        return self._strings[int(self._nodes["nodeValue"][self._layout["nodeIndex"][index]])]

    def with_secrets(self, masks: Masks) -> set[int]:
        """The texts that hold a secret, or a part of one that runs across several."""
        texts = [re.sub(r"\s+", " ", self._strings[each]) for each in self._layout["text"]]
        starts = [0, *accumulate(map(len, texts))]
        return {
            index
            for start, end in masks.spans("".join(texts))
            for index in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1))
            if texts[index]
        }

    def text_boxes(self, masks: Masks) -> Iterator[Box]:
        """All of each such text: how wide a secret is says something of it too."""
        found = self.with_secrets(masks)
        lines = self._document["textBoxes"]
        for index, bounds in zip(lines["layoutIndex"], lines["bounds"], strict=True):
            if index in found:
                yield self._box(bounds)

    def element_boxes(self, masks: Masks, with_frames: bool) -> Iterator[Box]:
        """Fields that hold a secret, and whole frames: their insides may be in another process."""
        nodes, strings = self._nodes, self._strings
        fields = {
            node
            for column in (nodes["inputValue"], nodes["textValue"])
            for node, value in zip(column["index"], column["value"], strict=True)
            if masks.spans(strings[value])
        }
        for node, bounds in zip(self._layout["nodeIndex"], self._layout["bounds"], strict=True):
            name = strings[nodes["nodeName"][node]]
            hinted = name in ("INPUT", "TEXTAREA", "SELECT") and any(
                masks.spans(strings[each]) for each in nodes["attributes"][node]
            )
            if node in fields or hinted or (with_frames and name in _FRAMES):
                yield self._box(bounds)

    def _box(self, bounds: list[float]) -> Box:
        left = bounds[0] - self._document.get("scrollOffsetX", 0)
        top = bounds[1] - self._document.get("scrollOffsetY", 0)
        return left - _MARGIN, top - _MARGIN, left + bounds[2] + _MARGIN, top + bounds[3] + _MARGIN


def _painted(jpeg: bytes, boxes: list[Any]) -> bytes:
    picture, painted = Image.open(io.BytesIO(jpeg)), io.BytesIO()
    for box in boxes:
        ImageDraw.Draw(picture).rectangle(box, fill="#222")
    picture.save(painted, "JPEG", quality=70)
    return painted.getvalue()
