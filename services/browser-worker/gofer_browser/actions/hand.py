"""What an action works with: the aimed-at element, and real input."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import Frame, Page

from gofer_browser import runtime
from gofer_browser.files import Files
from gofer_browser.screen import Screen
from gofer_browser.secrets import Secrets
from gofer_browser.tabs import Tabs
from gofer_common.platform import Platform

READY_S = 2


class ActionError(Exception):
    """The action can't be done, or didn't work. The message is written for the model."""

    def __init__(self, message: str, category: str = "action") -> None:
        super().__init__(message)
        self.category = category


async def when_ready(
    attempt: Callable[[], Awaitable[dict[str, Any]]], tabs: Tabs, limit_s: float
) -> dict[str, Any]:
    """Try again on each change of the page, for as long as the problem may pass."""
    deadline = time.monotonic() + limit_s
    while problem := (answer := await attempt()).get("problem"):
        if not answer.get("passing") or time.monotonic() >= deadline:
            raise ActionError(problem, "stale" if answer.get("stale") else "action")
        await next_change(tabs)
    return answer


async def next_change(tabs: Tabs) -> None:
    try:
        await runtime.call(tabs.current.main_frame, "nextChange", 200)
    except runtime.FrameGoneError:
        await tabs.settle()


@dataclass
class Hand:
    platform: Platform
    tabs: Tabs
    files: Files
    secrets: Secrets
    screen: Screen
    frame: Frame
    ready_s: float = READY_S  # how long the element may take to become usable
    aimed: dict[str, Any] = field(default_factory=dict)  # what `aim` said of the element
    performed: bool = False
    offered: list[str] = field(default_factory=list)  # the options that a dropdown has shown
    chosen: int = 0  # how many of them were clicked
    value: Any = None  # what the action returns
    _activity: int | None = None  # the traffic's, if it was idle as the last read-back began

    @property
    def page(self) -> Page:
        return self.tabs.current

    async def ask(self, name: str, *args: Any, limit_s: float | None = None) -> dict[str, Any]:
        limit_s = self.ready_s if limit_s is None else limit_s
        answer = await when_ready(lambda: runtime.call(self.frame, name, *args), self.tabs, limit_s)
        if answer.get("newDocument"):
            raise runtime.FrameGoneError
        return answer

    async def click(self, count: int = 1) -> None:
        for _ in range(3):
            point = await self.ask("point")
            self.performed = True
            if self.frame.parent_frame is None:
                await self.page.mouse.click(point["x"], point["y"], click_count=count)
            else:  # Playwright maps the point through the frames, and checks what covers them
                surface = await runtime.handle(self.frame, "aimedSurface")
                await surface.click(
                    position=point["within"], click_count=count, timeout=READY_S * 1000
                )
            try:
                if not (await runtime.call(self.frame, "endClick", limit_s=60))["strayed"]:
                    return
            except runtime.FrameGoneError:
                return
        raise ActionError("it keeps moving away from the pointer")

    async def read_back(self) -> dict[str, Any] | None:
        """None if the element's own change replaced it, or the page."""
        traffic = self.tabs.traffic
        self._activity = traffic.activity if traffic.is_idle else None
        try:
            state: dict[str, Any] = await runtime.call(self.frame, "readBack")
        except runtime.FrameGoneError:
            self._activity = None
            return None
        return None if state.get("gone") else state

    def saw_rest(self) -> bool:
        """Ask just after `read_back`, which waits for the page to rest but not for its traffic."""
        is_quiet = self.tabs.traffic.activity == self._activity
        return is_quiet and self.frame is self.page.main_frame and not self.page.is_closed()
