"""The browser's tabs: which one is current, what they have sent, and when they are at rest."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from playwright.sync_api import BrowserContext, Dialog, Download, Frame, Page, Request, Response
from playwright.sync_api import Error as PlaywrightError

from gofer_api.script.parts.page_script import in_page
from gofer_common.places import origin

T = TypeVar("T")

PATIENCE_S = 10  # for a page, an element or a quote to appear
_WRITE_S = 30
_READ_S = 5  # a longer read is a long poll
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


class Mismatch(Exception):
    """The site isn't as the routine learned it, so the script stops."""


class BadInput(Exception):
    """An argument or a variable can't be used."""


class NeedsModel(Exception):
    """The routine ends before the task does."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Mismatch(otherwise)


class Tabs:
    def __init__(self, context: BrowserContext) -> None:
        self.context = context
        self.navigations = self.sent = 0
        self.downloads: list[Download] = []
        self.dialogs: list[str] = []
        self.problems: dict[str, str] = {}  # by address or by dialog
        self.answer: bool | str = False  # to a dialog that asks
        self._awaited: dict[Request, float] = {}
        context.on("page", self._on_page)
        context.on("dialog", self._on_dialog)
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfinished", self._on_end)
        context.on("requestfailed", self._on_end)
        self._visited = [context.new_page()]

    @property
    def page(self) -> Page:
        still_open = [page for page in self._visited if not page.is_closed()]
        require(still_open, "the site closed the last tab")
        return still_open[-1]

    def switch(self, page: Page) -> None:
        self._visited.append(page)
        self.navigations += 1

    def patiently(self, attempt: Callable[[], T], seconds: float = PATIENCE_S) -> T:
        """Try a check that changes nothing until it passes. Its last failure is the reason."""
        deadline = time.monotonic() + seconds
        while True:
            try:
                return attempt()
            except (Mismatch, PlaywrightError):
                if time.monotonic() >= deadline:
                    raise
            self._listen()

    def settle(self, quiet_ms: int = 50) -> None:
        """Wait for the requests under way, and for what they change."""
        deadline = time.monotonic() + _WRITE_S
        for _ in range(5):
            while time.monotonic() < min(deadline, max(self._awaited.values(), default=0)):
                self._listen()
            self._awaited.clear()
            with suppress(PlaywrightError):  # the page is being replaced
                self.page.wait_for_load_state("domcontentloaded")
                self.page.evaluate(in_page("rest"), quiet_ms)
                if not self._awaited:
                    return

    def _listen(self) -> None:
        """Events arrive only while Playwright is waiting."""
        with suppress(PlaywrightError):
            self.page.wait_for_timeout(25)

    def _on_page(self, page: Page) -> None:
        page.on("download", lambda download: self.downloads.append(download))
        page.on("framenavigated", self._on_navigation)
        page.on("close", lambda _: self._on_navigation(page.main_frame))
        page.on("websocket", lambda socket: socket.on("framesent", self._on_message))
        if page.url and page.opener():  # a tab opened for a file has no address, and no document
            self.switch(page)

    def _on_navigation(self, frame: Frame) -> None:
        self.navigations += frame.parent_frame is None

    def _on_message(self, _: object) -> None:
        self.sent += 1

    def _on_dialog(self, dialog: Dialog) -> None:
        if dialog.type in ("confirm", "prompt") and self.answer is False:
            self.problems[dialog.message] = f'a dialog asked "{dialog.message}" and was declined'
            dialog.dismiss()
        else:
            self.dialogs.append(dialog.message)
            dialog.accept(self.answer if isinstance(self.answer, str) else dialog.default_value)

    def _on_request(self, request: Request) -> None:
        writes = request.method not in _SAFE_METHODS
        self.sent += writes
        if request.resource_type in ("document", "xhr", "fetch", "script"):
            self._awaited[request] = time.monotonic() + (_WRITE_S if writes else _READ_S)

    def _on_response(self, response: Response) -> None:
        request = response.request
        own = request.is_navigation_request() or origin(request.url) == origin(self.page.url)
        if own and request.method not in _SAFE_METHODS:
            self.problems.pop(request.url, None)
            if response.status >= 400:
                self.problems[request.url] = f"the site answered HTTP {response.status}"

    def _on_end(self, request: Request) -> None:
        self._awaited.pop(request, None)
