"""Calls into the script that runs inside every frame (see `page/`)."""

import asyncio
from importlib.resources import files
from typing import Any

from playwright.async_api import ElementHandle, Frame
from playwright.async_api import Error as PlaywrightError

from gofer_common.errors import BrowserError

_PARTS = (
    "text",
    "controls",
    "signals",
    "tree",
    "tables",
    "outline",
    "targets",
    "facts",
    "input",
    "drawings",
    "dropdowns",
    "dates",
    "secret",
    "state",
    "shown",
    "lesson",
)
_BODY = "\n".join(files(__package__).joinpath(f"page/{n}.js").read_text() for n in (*_PARTS, "api"))
SCRIPT = f'(() => {{"use strict"; if (window.__gofer) return;\n{_BODY}\n}})()'

_CALL = "([name, args]) => window.__gofer ? __gofer[name](...args) : '(no runtime)'"
_ANSWER_S = 30


class FrameGoneError(Exception):
    """The frame navigated or closed while it was being asked."""


async def call(frame: Frame, name: str, *args: Any, limit_s: float = _ANSWER_S) -> Any:
    try:
        async with asyncio.timeout(limit_s):
            answer = await frame.evaluate(_CALL, [name, list(args)])
            if answer == "(no runtime)":  # error pages and some new windows miss init scripts
                await frame.evaluate(SCRIPT)
                answer = await frame.evaluate(_CALL, [name, list(args)])
            return answer
    except TimeoutError:
        raise BrowserError(f"The page didn't respond for {limit_s:g} s.") from None
    except PlaywrightError as error:
        if any(word in error.message for word in ("destroyed", "detached", "closed", "navigat")):
            raise FrameGoneError from None
        raise BrowserError(f"The page can't be read: {first_line(error)}") from None


async def handle(frame: Frame, name: str) -> ElementHandle:
    element = (await frame.evaluate_handle(_CALL, [name, []])).as_element()
    if element is None:
        raise FrameGoneError
    return element


def first_line(error: PlaywrightError) -> str:
    """Without Playwright's call log, which quotes what was typed."""
    return error.message.partition("\n")[0].partition(": ")[2] or type(error).__name__
