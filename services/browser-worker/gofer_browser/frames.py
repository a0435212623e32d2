"""The frames of a page that a person can see."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Frame, Page

from gofer_browser import runtime
from gofer_common.contracts.actions import Point
from gofer_common.places import origin

_MAX_FRAMES = 26  # one letter each, in refs
_NAMING_S = 3


@dataclass(frozen=True)
class SeenFrame:
    frame: Frame
    path: tuple[str, ...]  # empty for the main frame


async def visible_frames(page: Page) -> list[SeenFrame]:
    found = [SeenFrame(page.main_frame, ())]
    for parent in found:
        # A lazy frame has no address, and no document to ask, until it is scrolled to.
        children = [child for child in parent.frame.child_frames if child.url]
        names = await asyncio.gather(*map(_name, children))
        found += [
            SeenFrame(child, (*parent.path, name))
            for child, name in zip(children, names, strict=True)
            if name is not None
        ]
    return found[: _MAX_FRAMES + 1]


async def reach(page: Page, at: Point | None) -> SeenFrame:
    """The frame that input at this point, or else at the focus, goes to."""
    seen = SeenFrame(page.main_frame, ())
    while (found := await runtime.call(seen.frame, "reach", at)).get("isFrame"):
        inner = await (await runtime.handle(seen.frame, "reachedElement")).content_frame()
        if not (inner and inner.url):
            break
        seen, at = SeenFrame(inner, (*seen.path, found["name"])), found["inside"]
    return seen


async def _name(frame: Frame) -> str | None:
    with suppress(PlaywrightError, TimeoutError):
        async with asyncio.timeout(_NAMING_S):
            element = await frame.frame_element()
            name: str | None = await element.evaluate("el => __gofer.frameName(el)")
            await element.dispose()
            return name
    return None


def frame_origin(frame: Frame) -> str:
    """From the browser, not from the page. A blank frame has its parent's origin."""
    if frame.url.startswith("about:") and frame.parent_frame:
        return frame_origin(frame.parent_frame)
    return origin(frame.url)
