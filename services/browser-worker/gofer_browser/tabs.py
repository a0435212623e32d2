"""A session's tabs: which one is current, their dialogs, and when they have come to rest."""

import asyncio
import re
import time
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

from playwright.async_api import CDPSession, Dialog, Download, Frame, Page, Request, Response
from playwright.async_api import Error as PlaywrightError

from gofer_browser import runtime
from gofer_browser.chromium import Window, is_connected
from gofer_browser.traffic import Traffic, place_of
from gofer_common.errors import GoferError, SessionLostError, UnreachableError
from gofer_common.places import origin
from gofer_common.sites import same_site

NAVIGATION_S = 45
_LOAD_S = 3  # after the DOM is ready; a slow picture or advert must not hold up the run
_RESTLESS_S = 4
_MAX_TABS = 20
_PART_OF_THE_WORK = re.compile(r"auth|log[io]n|sign-?in|sso\b|saml|checkout|pay", re.I)


class Tabs:
    def __init__(
        self,
        window: Window,
        on_download: Callable[[Download], None],
        on_switch: Callable[[CDPSession, bool], Awaitable[None]],
    ) -> None:
        self.traffic = Traffic(window.context)
        window.proxy.awaits_answer = self.traffic.awaits_answer
        self.current = window.page
        self.navigations = 0
        self.notes: list[str] = []
        self.follows_popups = False
        self.confirm: bool | str = False  # how to answer a dialog
        self.declined: str | None = None
        self.statuses: dict[Page, int] = {}
        self.posted_from: dict[
            Page, str
        ] = {}  # of a page that a POST produced: the last that a GET did
        # The last few addresses of each tab, and when it left them.
        self.left: WeakKeyDictionary[Page, deque[tuple[str, float]]] = WeakKeyDictionary()
        self.failed_navigation: GoferError | None = None
        self.why_not_loaded = ""  # of the latest navigation that failed
        self.left_to_others: Callable[[Dialog], bool] = lambda _: False
        self._window = window
        self.traffic.ignores = self._is_users
        self._on_download = on_download
        self._on_switch = on_switch
        self._devtools: dict[Page, CDPSession] = {}
        self._followed: tuple[Page, Page] | None = None  # by this action: the opener and its popup
        self._loaded: set[Page] = set()  # the tabs that this action has navigated
        self._crashed = False
        self._tasks: set[asyncio.Task[None]] = set()

    async def start(self) -> None:
        context = self._window.context
        context.on("page", lambda page: self._spawn(self._on_popup(page)))
        context.on("dialog", lambda dialog: self._spawn(self._on_dialog(dialog)))
        context.on("response", self._on_response)
        context.on("requestfailed", self._on_failure)
        await self._adopt(self.current)
        await self._on_switch(self._devtools[self.current], self.current.url == "about:blank")

    @property
    def pages(self) -> list[Page]:
        return [page for page in self._devtools if not page.is_closed()]

    def check_alive(self) -> None:
        browser = self._window.context.browser
        if self._crashed or not (browser and is_connected(browser)):
            raise SessionLostError("The browser crashed.")

    async def switch(self, page: Page) -> None:
        self.current = page
        self.navigations += 1
        await page.bring_to_front()
        await self._on_switch(self._devtools[page], False)

    def begin_action(self) -> None:
        self.traffic.answers.clear()
        self.traffic.lost_write = False
        self.traffic.begin()
        self._loaded.clear()
        self.declined = self.failed_navigation = self._followed = None
        self.follows_popups = True

    async def leave_advert(self, busy: bool) -> None:
        """Another site's popup is beside the point if the click had an effect in its own tab."""
        if not self._followed or any(page.is_closed() for page in self._followed):
            return
        opener, popup = self._followed
        matters = _PART_OF_THE_WORK.search(popup.url.partition("?")[0]) or not origin(popup.url)
        is_foreign = not (matters or same_site(origin(popup.url), origin(opener.url)))
        if is_foreign and (busy or opener in self._loaded):
            await self.switch(opener)
            self.navigations -= 2 * (opener not in self._loaded)
            self.notes = [note for note in self.notes if not note.startswith("It opened tab")]
            self.notes.append(f"Another site opened in tab {self.pages.index(popup) + 1}.")
            await self.settle()

    async def settle(self, frame: Frame | None = None) -> None:
        """Wait for the navigations, requests, timers and mutations that are under way."""
        started = time.monotonic()
        while True:
            self.check_alive()
            await self.traffic.idle(_RESTLESS_S)
            if self.current.is_closed():
                await self._leave_closed()
            before = self.traffic.activity
            main = self.current.main_frame
            with suppress(runtime.FrameGoneError):
                if frame and frame is not main and not frame.is_detached():
                    await runtime.call(frame, "quiet")
                await runtime.call(main, "quiet", limit_s=NAVIGATION_S)
                if self.traffic.activity == before:
                    return
            if time.monotonic() - started > _RESTLESS_S:
                await self.traffic.idle(0)
                return

    async def _adopt(self, page: Page) -> None:
        page.on("download", self._on_download)
        page.on("websocket", self.traffic.watch_socket)
        page.on("crash", lambda _: setattr(self, "_crashed", True))
        page.on("crash", self.traffic.give_up)
        page.on("close", self.traffic.give_up)
        devtools = await self._window.context.new_cdp_session(page)
        main_id = (await devtools.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]

        def on_main_frame(event: str, react: Callable[[dict[str, Any]], None]) -> None:
            devtools.on(event, lambda e: react(e) if e.get("frameId") == main_id else None)

        def requested(event: dict[str, Any]) -> None:
            if event["disposition"] == "currentTab":
                self.traffic.expect(page, 1)  # a `mailto:` link never starts loading
            else:
                self.traffic.expect("popup", 5)

        url, left = page.url, self.left.setdefault(page, deque(maxlen=5))

        def navigated(frame: Frame) -> None:
            nonlocal url
            self.navigations += page is self.current and frame is page.main_frame
            if frame is page.main_frame:
                self._loaded.add(page)
                left.append((url, time.monotonic()))
                url = page.url
            self.traffic.done(frame)

        # Playwright has no event for a navigation that is about to start.
        on_main_frame("Page.frameRequestedNavigation", requested)
        on_main_frame("Page.frameStartedLoading", lambda _: self.traffic.expect(page, NAVIGATION_S))
        on_main_frame("Page.frameStoppedLoading", lambda _: self.traffic.done(page))
        devtools.on("Page.domContentEventFired", lambda _: self.traffic.expect(page, _LOAD_S))
        devtools.on("Page.loadEventFired", lambda _: self.traffic.done(page))
        devtools.on("Page.windowOpen", lambda _: self.traffic.expect("popup", 10))
        page.on("framenavigated", navigated)
        await devtools.send("Page.enable")
        self._devtools[page] = runtime.DEVTOOLS[page.main_frame] = devtools
        page.on("close", runtime.forget)

    async def _on_popup(self, page: Page) -> None:
        if self._window.borrowed and await page.opener() not in self._devtools:
            return  # the user's own
        self.traffic.expect("popup", 10)
        try:
            # A tab that was opened for a file never gets an address.
            if len(self.pages) >= _MAX_TABS or not page.url:
                await page.close()
                return
            await self._adopt(page)
            if self.follows_popups:
                await page.wait_for_load_state("domcontentloaded", timeout=10_000)
                self._followed = self.current, page
                await self.switch(page)
                self.notes.append(f"It opened tab {len(self.pages)}, which is now current.")
        finally:
            self.traffic.done("popup")

    async def _leave_closed(self) -> None:
        opener = await self.current.opener()
        if not self.pages:
            await self._adopt(await self._window.context.new_page())
        await self.switch(opener if opener and opener in self.pages else self.pages[-1])
        self.notes.append("The tab closed.")

    async def _on_dialog(self, dialog: Dialog) -> None:
        is_users = self._window.borrowed and dialog.page not in self._devtools
        if is_users or self.left_to_others(dialog):
            return
        asks = dialog.type in ("confirm", "prompt")
        if asks and self.confirm is False:
            self.declined = dialog.message[:500]
            await dialog.dismiss()
            return
        if dialog.type != "beforeunload":
            self.notes.append(f'A dialog said "{dialog.message[:500]}".')
        await dialog.accept(self.confirm if isinstance(self.confirm, str) else dialog.default_value)

    def _on_response(self, response: Response) -> None:
        if page := _page_navigated_by(response.request):
            self.statuses[page] = response.status
            if response.request.method == "GET":
                self.posted_from.pop(page, None)
            else:
                self.posted_from.setdefault(page, page.url)

    def _on_failure(self, request: Request) -> None:
        is_ours = _page_navigated_by(request) and not self._is_users(request)
        if is_ours and request.failure != "net::ERR_ABORTED":
            url, place = urlsplit(request.url), place_of(request)
            self.failed_navigation = self._window.proxy.failures.get(place) or UnreachableError(
                f"{url.netloc} didn't load ({request.failure})."
            )
            self.why_not_loaded = str(self.failed_navigation)

    def _is_users(self, request: Request) -> bool:
        """It comes from one of the tabs that the user has open in their own browser."""
        if self._window.borrowed:
            with suppress(PlaywrightError):  # a popup's first request, or a worker's
                return request.frame.page not in self._devtools
        return False

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        async def unless_closed() -> None:
            with suppress(PlaywrightError):
                await work

        task = asyncio.create_task(unless_closed())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


def _page_navigated_by(request: Request) -> Page | None:
    if request.is_navigation_request():
        with suppress(PlaywrightError):  # a popup's first request has no frame yet
            return None if request.frame.parent_frame else request.frame.page
    return None
