"""Chromium processes: one for each organization, each with a context kept ready."""

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from playwright.async_api import (
    Browser,
    BrowserContext,
    BrowserType,
    Page,
    Playwright,
    async_playwright,
)
from playwright.async_api import Error as PlaywrightError

from gofer_browser.runtime import SCRIPT, first_line
from gofer_common.chromium import find_chromium
from gofer_common.egress import EgressPolicy, EgressProxy
from gofer_common.errors import BrowserError, SessionLostError

log = logging.getLogger(__name__)

T = TypeVar("T")

WIDTH, HEIGHT = 1280, 720
_IDLE_S = 300
_FLAGS = (
    # Nothing leaves but through a context's proxy: no name look-ups, no UDP, no browser traffic.
    "--proxy-server=socks5://127.0.0.1:0",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-smooth-scrolling",
)
_INHERITED = ("PATH", "HOME", "LANG", "TZ", "TMPDIR")
_DISPLAY = ("DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR")


@dataclass(frozen=True)
class Window:
    """An unused context with one blank page, behind a proxy of its own."""

    context: BrowserContext
    page: Page
    proxy: EgressProxy
    close: Callable[[], Awaitable[None]]
    folder: str | None = None  # of a jailed browser: all that it shares with this machine
    borrowed: bool = False  # the user's own browser


@dataclass
class _Process:
    browser: Browser
    spare: asyncio.Task[Window] | None = None
    users: int = 0
    idle: asyncio.TimerHandle | None = field(default=None)


class Chromiums:
    def __init__(self, configured: str) -> None:
        self._configured = configured
        self._playwright: Playwright | None = None
        self._processes: dict[tuple[str, bool], _Process] = {}
        self._launching = asyncio.Lock()
        self._starting = asyncio.Lock()
        self._chores: set[asyncio.Task[None]] = set()

    async def take(self, org_id: str, headed: bool, timezone: str | None) -> Window:
        key = (org_id, headed)
        async with self._launching:
            process = self._processes.get(key)
            if process is None or not is_connected(process.browser):
                process = self._processes[key] = _Process(await self._launch(headed))
        process.users += 1
        if process.idle:
            process.idle.cancel()
        spare = None
        if timezone is None:
            spare, process.spare = process.spare, None
        try:
            window = await (spare or _new_window(process.browser, timezone))
        except PlaywrightError as error:
            process.users -= 1
            self._end(key, process)
            raise SessionLostError(f"Chromium opened no window: {first_line(error)}") from None

        async def give_back() -> None:
            await window.close()
            process.users -= 1
            # Only now, so that warming up doesn't compete with the run.
            if process.spare is None and not headed and is_connected(process.browser):
                process.spare = asyncio.create_task(_new_window(process.browser))
                process.spare.add_done_callback(lambda task: task.cancelled() or task.exception())
            if not process.users:
                delay = 0 if headed else _IDLE_S
                process.idle = asyncio.get_running_loop().call_later(delay, self._end, key, process)

        return Window(window.context, window.page, window.proxy, give_back)

    async def take_alone(self, headed: bool, timezone: str | None) -> Window:
        """In a process that no other run shares."""
        async with AsyncExitStack() as stack:
            browser = await self._launch(headed)
            stack.push_async_callback(close_quietly, browser)
            window = await _new_window(browser, timezone)
            stack.push_async_callback(window.close)
            return Window(window.context, window.page, window.proxy, stack.pop_all().aclose)

    async def close(self) -> None:
        for key, process in list(self._processes.items()):
            self._end(key, process)
        await asyncio.gather(*self._chores)
        await self._stop_driver()

    async def _driver(self) -> Playwright:
        """Started on first use, since it holds over 100 MB, and again if it has died."""
        if self._playwright:
            try:
                await (await self._playwright.request.new_context()).dispose()
            except Exception:  # Playwright has no type of its own for a dead driver
                await self._stop_driver()
        try:
            self._playwright = self._playwright or await async_playwright().start()
        except Exception as error:
            raise BrowserError(f"Playwright's driver didn't start: {error}") from None
        return self._playwright

    async def _stop_driver(self) -> None:
        playwright, self._playwright = self._playwright, None
        if playwright:
            with suppress(Exception):
                await playwright.stop()

    def _end(self, key: tuple[str, bool], process: _Process) -> None:
        async def end() -> None:
            with suppress(PlaywrightError):
                if process.spare:
                    await (await process.spare).close()
            with suppress(PlaywrightError):
                await process.browser.close()

        if self._processes.get(key) is process:
            del self._processes[key]
        chore = asyncio.create_task(end())
        self._chores.add(chore)
        chore.add_done_callback(self._chores.discard)

    async def _launch(self, headed: bool) -> Browser:
        return await self.start(headed, lambda chromium, options: chromium.launch(**options))

    async def start(
        self, headed: bool, launch: Callable[[BrowserType, dict[str, Any]], Awaitable[T]]
    ) -> T:
        """`launch` is given the options that every Chromium starts with."""
        binary = find_chromium(headed, self._configured)
        if binary is None:
            kind = "with a window " if headed else ""
            raise BrowserError(
                f"No Chromium {kind}is installed. `gofer doctor` says how to get it."
            )
        names = (*_INHERITED, *(_DISPLAY if headed else ()))
        environment = {name: os.environ[name] for name in names if name in os.environ}
        async with self._starting:
            playwright = await self._driver()
        failure = ""
        # Chromium's sandbox can't run as root, or where the kernel allows no user namespaces.
        for sandbox in (True, False) if os.geteuid() else (False,):
            options = {
                "executable_path": binary,
                "headless": not headed,
                "chromium_sandbox": sandbox,
                "args": _FLAGS,
                "env": environment,
                **dict.fromkeys(("handle_sigint", "handle_sigterm", "handle_sighup"), False),
            }
            try:
                return await launch(playwright.chromium, options)
            except PlaywrightError as error:
                failure = error.message
                if "sandbox" not in failure.lower() or not sandbox:
                    break
                log.warning("This host doesn't allow Chromium's own sandbox; running without it.")
        if "signal=SIGKILL" in failure:
            raise SessionLostError("Chromium was killed as it started.")
        if headed and any(sign in failure for sign in ("X server", "XServer", "$DISPLAY")):
            raise BrowserError(
                "A headed run needs a display, and the stack has none. "
                "Run `gofer down`, then start it from a desktop session."
            )
        log.error("Chromium didn't start: %s", failure)
        raise BrowserError(f"Chromium ({binary}) didn't start. `gofer logs` has its output.")


async def _new_window(browser: Browser, timezone: str | None = None) -> Window:
    async with AsyncExitStack() as stack:
        proxy = await stack.enter_async_context(EgressProxy(EgressPolicy()))
        context = await browser.new_context(
            proxy={"server": proxy.url, "bypass": "<-loopback>"},
            viewport={"width": WIDTH, "height": HEIGHT},
            timezone_id=timezone,
        )
        stack.push_async_callback(close_quietly, context)
        await context.add_init_script(SCRIPT)
        return Window(context, await context.new_page(), proxy, stack.pop_all().aclose)


def is_connected(browser: Browser) -> bool:
    """Playwright hears of a browser's end from its driver, and so not if that has died too."""
    return browser.is_connected() and not browser._impl_obj._connection._closed_error


async def close_quietly(opened: Browser | BrowserContext | Page) -> None:
    with suppress(PlaywrightError):
        await opened.close()
