"""Calls into the script that runs inside every frame (see `page/`)."""

import asyncio
import json
from importlib.resources import files
from typing import Any

from playwright.async_api import CDPSession, ElementHandle, Frame, Page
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
    "bait",
    "lists",
    "paging",
    "input",
    "drawings",
    "dragging",
    "reach",
    "dropdowns",
    "dates",
    "secret",
    "state",
    "shown",
    "lesson",
    "menus",
)
_BODY = "\n".join(files(__package__).joinpath(f"page/{n}.js").read_text() for n in (*_PARTS, "api"))
SCRIPT = f'(() => {{"use strict"; if (window.__gofer) return;\n{_BODY}\n}})()'

_CALL = "([name, args]) => window.__gofer ? __gofer[name](...args) : '(no runtime)'"
_BY_VALUE = {"returnByValue": True, "awaitPromise": True, "userGesture": True}
_ANSWER_S = 30
_GONE = ("destroyed", "detached", "closed", "navigat", "execution context", "was collected")

# Of each open page's main frame.
DEVTOOLS: dict[Frame, CDPSession] = {}


class FrameGoneError(Exception):
    """The frame navigated or closed while it was being asked."""


async def call(frame: Frame, name: str, *args: Any, limit_s: float = _ANSWER_S) -> Any:
    try:
        async with asyncio.timeout(limit_s):
            answer = await _evaluate(frame, name, args)
            if answer == "(no runtime)":  # error pages and some new windows miss init scripts
                await frame.evaluate(SCRIPT)
                answer = await _evaluate(frame, name, args)
            return answer
    except TimeoutError:
        raise BrowserError(f"The page didn't respond for {limit_s:g} s.") from None
    except PlaywrightError as error:
        if any(word in error.message for word in _GONE):
            raise FrameGoneError from None
        raise BrowserError(f"The page can't be read: {first_line(error)}") from None


def forget(page: Page) -> None:
    DEVTOOLS.pop(page.main_frame, None)


async def _evaluate(frame: Frame, name: str, args: tuple[Any, ...]) -> Any:
    """Playwright's own way first loads a script into each document, and walks each result."""
    if (devtools := DEVTOOLS.get(frame)) is None:
        return await frame.evaluate(_CALL, [name, list(args)])
    request = {"expression": f"({_CALL})({json.dumps([name, args])})", **_BY_VALUE}
    answer = await devtools.send("Runtime.evaluate", request)
    if thrown := answer.get("exceptionDetails"):
        raise PlaywrightError(f"{name}: {thrown.get('exception', {}).get('description', '')}")
    return answer["result"].get("value")


async def handle(frame: Frame, name: str) -> ElementHandle:
    element = (await frame.evaluate_handle(_CALL, [name, []])).as_element()
    if element is None:
        raise FrameGoneError
    return element


def first_line(error: PlaywrightError) -> str:
    """Without Playwright's call log, which quotes what was typed."""
    return error.message.partition("\n")[0].partition(": ")[2] or type(error).__name__
