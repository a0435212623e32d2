"""The page as compact text, across its frames."""

import asyncio
import json
from dataclasses import dataclass
from string import ascii_lowercase

from gofer_browser import runtime
from gofer_browser.frames import SeenFrame, frame_origin, visible_frames
from gofer_browser.tabs import Tabs
from gofer_common.contracts.browser import Observe
from gofer_common.errors import BrowserError

# Characters, at about 3.5 a token. Frames share what the main frame leaves, down to the minimum.
BUDGET = 14_000
_MIN_BUDGET = 4_000
_WHOLE_BUDGET = 300_000
_FRAMES_BUDGET = 46_000
_FRAME_S = 5


@dataclass(frozen=True)
class Sight:
    text: str
    elements: dict[str, str]
    documents: dict[str, tuple[SeenFrame, str]]  # ref prefix -> its frame and document id
    needs_picture: bool
    folded: bool


async def look(tabs: Tabs, goal: str, request: Observe, lists_tabs: bool = True) -> Sight:
    await _let_frames_rest(tabs)
    for _ in range(5):
        try:
            return await _look(
                tabs,
                {"goal": goal, **request.model_dump(include={"find", "part", "whole", "selector"})},
                lists_tabs,
            )
        except runtime.FrameGoneError:
            await tabs.settle()
    raise BrowserError("The page keeps reloading, so it can't be read.")


async def _let_frames_rest(tabs: Tabs) -> None:
    """Only the site's own: an advert's never does."""
    main = tabs.current.main_frame
    others = (frame for frame in tabs.current.frames if frame is not main and frame.url)
    if own := [frame for frame in others if frame_origin(frame) == frame_origin(main)]:
        resting = (runtime.call(frame, "quiet", limit_s=_FRAME_S) for frame in own)
        await asyncio.gather(*resting, return_exceptions=True)
        await tabs.settle()


async def _look(tabs: Tabs, options: dict[str, object], lists_tabs: bool) -> Sight:
    page = tabs.current
    lines = [f"url: {page.url[:500]}"]
    if page.url.startswith("chrome-error:"):
        lines.append(f"(This is the browser's error page. {tabs.why_not_loaded})")
    elif tabs.statuses.get(page, 200) >= 400:
        lines.append(f"HTTP status: {tabs.statuses[page]}")
    if lists_tabs and len(tabs.pages) > 1:
        lines += [
            f"tab {number}: {'(this one)' if tab is page else tab.url[:120]}"
            for number, tab in enumerate(tabs.pages, 1)
        ]
    elements: dict[str, str] = {}
    documents = {}
    pictures = used = 0
    folded = False
    full = _WHOLE_BUDGET if options["whole"] else BUDGET
    for prefix, seen in zip(("", *ascii_lowercase), await visible_frames(page), strict=False):
        budget = BUDGET if options["part"] else max(_MIN_BUDGET, full - used)
        request = {**options, "prefix": prefix, "budget": budget}
        try:
            limit = {"limit_s": _FRAME_S} if prefix else {}
            view = await runtime.call(seen.frame, "observe", request, **limit)
        except (runtime.FrameGoneError, BrowserError):
            if not prefix:
                raise
            continue
        if prefix and not view["text"]:
            continue
        fits = used < full + _FRAMES_BUDGET
        folded |= view["folded"] or not fits
        shown = (view["text"] if fits else "(… folded; use find)").split("\n")
        shown += [f"(the task's selector matches [{ref}])" for ref in view["selected"]]
        shown += [f'(shown briefly: "{text}")' for text in view["vanished"]]
        if prefix:
            _put_in_place(lines, seen.path[-1], shown)
        else:
            lines += [f"title: {view['title']}", *shown]
        elements |= json.loads(view["elements"])
        documents[prefix] = (seen, view["documentId"])
        pictures += view["pictures"]
        used += len(view["text"])
    blank = not used and page.url != "about:blank"
    return Sight("\n".join(lines), elements, documents, bool(pictures) or blank, folded)


def _put_in_place(lines: list[str], frame: str, content: list[str]) -> None:
    """In place of the line that marks the frame or, if that is folded away, at the end."""
    marked = (n for n, line in enumerate(lines, 1) if line == f'(frame "{frame}")')
    at = next(marked, None)
    lines[at - 1 if at else len(lines) : at] = [
        f'(inside frame "{frame}":)',
        *content,
        "(end of frame)",
    ]
