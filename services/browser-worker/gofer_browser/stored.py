"""What sites have stored in a browser: cookies, web storage and IndexedDB."""

import asyncio
import json
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Route

from gofer_browser import runtime
from gofer_browser.chromium import Window
from gofer_browser.tabs import Tabs
from gofer_common.browser_state import State, States
from gofer_common.contracts.browser import UseAccount
from gofer_common.errors import BrowserError, RefusedError
from gofer_common.masking import Masks
from gofer_common.places import origin
from gofer_common.sites import registrable_domain, same_site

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
        self._accounts: dict[str, dict[str, str]] = {}

    def inherit_secrets(self) -> None:
        """The run that typed them is over."""
        self._inherited = self._masks.secrets
        for secret in self._inherited:
            self._masks.hide(secret, _EARLIER_SECRET)

    async def glance(self) -> State:
        """Quick enough to follow each commit: IndexedDB is left to `write`."""
        page = self._tabs.current
        url = self._tabs.posted_from.get(page, page.url)  # never post again
        state = State(url=url, hidden=self._inherited, accounts=self._accounts)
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
        self._accounts = state.accounts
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

    async def use_account(self, request: UseAccount) -> None:
        """Or "already signed in" would have one account's work done in another's."""
        home, logins = origin(request.url), request.logins
        here = [place for place in self._accounts if same_site(home, place)]
        earlier = {key: each for place in here for key, each in self._accounts[place].items()}
        others = {place: each for place, each in self._accounts.items() if place not in here}
        swapped = any(logins.get(key, each) != each for key, each in earlier.items())
        if earlier and (swapped or request.alone) and not {*logins.values()} >= {*earlier.values()}:
            if not self._is_ours:
                raise RefusedError(f"Your browser is signed in to {home} with another credential.")
            await self._forget(home, list(others))
            earlier = {}
        self._accounts = others | {home: logins if request.alone else earlier or logins}

    async def _forget(self, home: str, kept: list[str]) -> None:
        """All but the sites of other accounts: the sign-in may live with an identity provider."""
        page = self._tabs.current
        spared = {_site(place) for place in kept} - {_site(home)}
        for domain in {cookie["domain"] for cookie in await self._context.cookies()}:
            if _site(f"https://{domain.lstrip('.')}") not in spared:
                await self._context.clear_cookies(domain=domain)
        gone = {home, *(each["origin"] for each in await self._origins()), *self._storage} - {""}
        gone = {place for place in gone if _site(place) not in spared}
        devtools = await self._context.new_cdp_session(page)
        async with self._offline():
            for place in gone:
                await page.goto(f"{place}/gofer-restore")
                await page.evaluate("sessionStorage.clear()")
                stores = {
                    "origin": place,
                    "storageTypes": "local_storage,indexeddb,service_workers",
                }
                await devtools.send("Storage.clearDataForOrigin", stores)
                self._storage.pop(place, None)
        await devtools.detach()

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
        self._storage, page = dict(storage), self._tabs.current
        filled = {place: each for place, each in storage.items() if place and any(each.values())}
        if filled:
            async with self._offline():
                for place, stored in filled.items():
                    await page.goto(f"{place}/gofer-restore")
                    await runtime.call(page.main_frame, "fillStorage", stored)

    @asynccontextmanager
    async def _offline(self) -> AsyncIterator[None]:
        """Any origin opens as an empty page that never reaches the network."""

        async def blank(route: Route) -> None:
            await route.fulfill(content_type="text/html", body="")

        page = self._tabs.current
        await page.route("**/*", blank)
        yield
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


def _site(place: str) -> str:
    """As cookies see it, which know no ports."""
    return registrable_domain(place) or urlsplit(place).hostname or ""
