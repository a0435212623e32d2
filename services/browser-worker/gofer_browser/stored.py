"""What sites have stored in a browser: cookies, web storage and IndexedDB."""

import asyncio
import json
import re
from contextlib import suppress
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Route

from gofer_browser import runtime
from gofer_browser.chromium import Window
from gofer_browser.tabs import Tabs
from gofer_common.browser_state import State, States
from gofer_common.errors import BrowserError
from gofer_common.masking import Masks
from gofer_common.places import origin

_READ_S = 30
_EARLIER_SECRET = "(a secret)"
_PROOF_OF_SIGN_IN = re.compile(r"sess|auth|token|sid|jwt|log(?:ged|in)|user", re.IGNORECASE)
_NO_PROOF = re.compile(r"[cx]srf|flash", re.IGNORECASE)
_ASKS_FOR_PASSWORD = (
    "() => [...document.querySelectorAll('input[type=password]')].some(e => e.checkVisibility())"
)


class Stored:
    """Nothing is read from, or put into, a browser that is the user's own."""

    def __init__(self, states: States, window: Window, tabs: Tabs, masks: Masks) -> None:
        self._states = states
        self._context = window.context
        self._is_ours = not window.borrowed
        self._tabs = tabs
        self._masks = masks
        self._storage: dict[str, Any] = {}
        self._has_databases = False
        self._inherited: list[str] = []
        self._proofs: set[tuple[str, str]] = set()
        self._signed_out = False

    def inherit_secrets(self) -> None:
        """The run that typed them is over."""
        self._inherited = self._masks.secrets
        for secret in self._inherited:
            self._masks.hide(secret, _EARLIER_SECRET)

    async def glance(self) -> State:
        """Quick enough to follow each commit: IndexedDB is left to `write`."""
        page = self._tabs.current
        url = self._tabs.posted_from.get(page, page.url)  # never post again
        state = State(url=url, hidden=self._inherited)
        if self._is_ours:
            with suppress(runtime.FrameGoneError):
                if stored := await runtime.call(page.main_frame, "storage"):
                    self._storage[origin(page.url)] = found = json.loads(stored)
                    self._has_databases |= found.pop("databases", False)
            state.cookies, state.storage = await self._context.cookies(), dict(self._storage)
            self._note_proofs(state)
        return state

    async def write(self, key: str, state: State) -> None:
        if self._has_databases:
            with suppress(PlaywrightError, BrowserError):  # the cookies alone are worth keeping
                state.databases = _databases(await self._origins())
        await self._states.write(key, state)

    async def save_whole(self, key: str, signed_in: bool = False) -> None:
        """All that a profile needs."""
        if not self._is_ours:
            return
        state = await self.glance()
        asks = not self._tabs.current.is_closed() and await self._asks_for_password()
        origins = await self._origins()
        state.databases = _databases(origins)
        state.storage = {place: each | {"local": {}} for place, each in state.storage.items()}
        for each in origins:
            local = {item["name"]: item["value"] for item in each["localStorage"]}
            state.storage.setdefault(each["origin"], {"session": {}})["local"] = local
        state.hidden, state.signed_in = self._masks.secrets, signed_in
        state.signed_out = self._signed_out or asks
        await self._states.write(key, state)

    async def load(self, key: str) -> State | None:
        state = await self._states.read(key)
        if state is None or not self._is_ours:
            return state
        for secret in set(state.hidden) - set(self._masks.secrets):
            self._masks.hide(secret, _EARLIER_SECRET)
        self._inherited = list({*self._inherited, *state.hidden})
        if state.databases:  # first, since it clears the rest
            origins: Any = [
                {"origin": place, "localStorage": [], "indexedDB": databases}
                for place, databases in state.databases.items()
            ]
            await self._context.set_storage_state({"cookies": [], "origins": origins})
            self._has_databases = True
        await self._context.add_cookies(state.cookies)
        await self._fill_storage(state.storage)
        self._note_proofs(state)
        return state

    async def _asks_for_password(self) -> bool:
        async with asyncio.timeout(_READ_S):
            return bool(await self._tabs.current.evaluate(_ASKS_FOR_PASSWORD))

    async def _origins(self) -> list[Any]:
        """What each site that was visited has stored, whether or not it is still open."""
        try:
            async with asyncio.timeout(_READ_S):
                return (await self._context.storage_state(indexed_db=True))["origins"]
        except TimeoutError:
            raise BrowserError(f"The browser's storage wasn't read within {_READ_S} s.") from None

    async def _fill_storage(self, storage: dict[str, Any]) -> None:
        """Each origin is opened as an empty page that never reaches the network."""

        async def blank(route: Route) -> None:
            await route.fulfill(content_type="text/html", body="")

        self._storage, page = dict(storage), self._tabs.current
        filled = {place: each for place, each in storage.items() if place and any(each.values())}
        if filled:
            await page.route("**/*", blank)
            for place, stored in filled.items():
                await page.goto(f"{place}/gofer-restore")
                await runtime.call(page.main_frame, "fillStorage", stored)
            await page.goto("about:blank")
            await page.unroute("**/*", blank)

    def _note_proofs(self, state: State) -> None:
        """A sign-out takes away what proves a sign-in, and gives nothing in its place."""
        named = [(c["domain"], c["name"], c["httpOnly"]) for c in state.cookies if c["value"]]
        named += [(p, name, False) for p, each in state.storage.items() for name in each["local"]]
        proofs = {
            (place, name)
            for place, name, guarded in named
            if (guarded or _PROOF_OF_SIGN_IN.search(name)) and not _NO_PROOF.search(name)
        }
        if proofs != self._proofs:
            self._signed_out, self._proofs = proofs < self._proofs, proofs


def _databases(origins: list[Any]) -> dict[str, Any]:
    return {each["origin"]: each["indexedDB"] for each in origins if each.get("indexedDB")}
