"""The browser's state, encrypted in the store, from which a new session can go on."""

from contextlib import suppress
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Route

from gofer_browser import runtime
from gofer_browser.chores import Chores
from gofer_browser.seat import Seat
from gofer_browser.secrets import Secrets
from gofer_browser.tabs import NAVIGATION_S
from gofer_browser.witness import Snapshot, Witness
from gofer_common import outages
from gofer_common.browser_state import State
from gofer_common.contracts.browser import Restored
from gofer_common.places import origin

_FLASH_LINES = 3  # so few new lines after a submit are a message, which a reload doesn't show
_LINES_KEPT = 0.9
_OUTAGE_S = 30


class Checkpoints:
    def __init__(self, secrets: Secrets, seat: Seat) -> None:
        self._secrets = secrets
        self._stored = seat.stored
        self._tabs = seat.tabs
        self._flash: list[str] = []
        self._uploads = Chores("A checkpoint was not stored")

    async def save(self, key: str, page: Snapshot) -> None:
        """After a block. It must be stored: the next block may start from it in another browser."""
        await self._stored.write(key, await self._state(page))

    async def save_soon(self, key: str, page: Snapshot, new_lines: list[str]) -> None:
        """After a submit: read the state now, and store it in the background."""
        self._flash = new_lines if len(new_lines) <= _FLASH_LINES else []
        state = await self._state(page)
        self._uploads.spawn(outages.outlast(lambda: self._stored.write(key, state), _OUTAGE_S))

    async def _state(self, page: Snapshot) -> State:
        state = await self._stored.glance()
        state.lines = [line for line in page.text.splitlines() if line not in self._flash]
        state.fields, state.typed = page.fields, list(self._secrets.typed)
        return state

    async def flush(self) -> None:
        await self._uploads.finish()

    async def restore(self, key: str, with_page: bool, witness: Witness) -> Restored:
        state = await self._stored.load(key)
        if state is None:
            return Restored(found=False, mismatch="its state was not saved")
        await self._secrets.recall(state.typed)
        if not with_page:
            return Restored(found=True)
        page = self._tabs.current
        with suppress(PlaywrightError, runtime.FrameGoneError):
            address = state.url if origin(state.url) else "about:blank"
            await page.goto(address, wait_until="commit", timeout=NAVIGATION_S * 1000)
            await self._tabs.settle()
            if not _difference(state, await witness.snapshot(), with_fields=False):
                await self._refill(state.fields)
        await self._tabs.settle()
        mismatch = _difference(state, await witness.snapshot(), with_fields=True)
        return Restored(found=True, url=page.url, mismatch=mismatch)

    async def _refill(self, fields: list[list[Any]]) -> None:
        """A field that saves itself has done so already, and must not send again."""

        async def reads_only(route: Route) -> None:
            await (route.continue_() if route.request.method == "GET" else route.abort())

        page = self._tabs.current
        await page.route("**/*", reads_only)
        try:
            await runtime.call(page.main_frame, "refill", fields)
            await self._tabs.settle()
        finally:
            await page.unroute("**/*", reads_only)


def _difference(saved: State, now: Snapshot, with_fields: bool) -> str | None:
    if now.url != saved.url:
        return f"{saved.url[:200]} now leads to {now.url[:200]}"
    if not with_fields:
        return None
    showing = set(now.text.splitlines())
    gone = [line for line in saved.lines if line not in showing]
    if len(gone) > len(saved.lines) * (1 - _LINES_KEPT):
        return f'it no longer shows "{gone[0][:100]}"'
    lost = next((field for field in saved.fields if field[1] and field not in now.fields), None)
    return f'the field "{lost[0]}" has lost what was entered' if lost else None
