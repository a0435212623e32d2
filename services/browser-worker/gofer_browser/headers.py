"""A run's sealed headers, and adding them to its requests to the sites that the caller wrote."""

from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

from gofer_browser.chores import Chores
from gofer_browser.chromium import Window
from gofer_common import sealed
from gofer_common.bus import Bus
from gofer_common.contracts import vault
from gofer_common.contracts.browser import OpenSession
from gofer_common.errors import GoferError, RefusedError
from gofer_common.masking import Masks
from gofer_common.places import origin

_SHORTEST_TOKEN = 8  # "true" or "en-US" would be scrubbed from every page


async def reveal(bus: Bus, run: OpenSession, text: str, place: str) -> str:
    """The vault refuses unless the secret may go to `place`."""
    if not (found := sealed.PLACEHOLDER.fullmatch(text)):
        return text
    request = vault.Reveal(
        org_id=run.org_id, run_id=run.run_id, credential_id=found[1], field="password", origin=place
    )
    return (await bus.call(vault.REVEAL, request)).value


class ExtraHeaders:
    """For a browser that the run has to itself.

    Not Playwright's routes: they carry a header along on a redirect, to whichever site.
    """

    def __init__(self, bus: Bus, run: OpenSession, masks: Masks) -> None:
        self._bus = bus
        self._run = run
        self._masks = masks
        self._by_origin: dict[str, dict[str, str]] = {}
        self._devtools: CDPSession | None = None
        self._chores = Chores("A request was not passed on")

    async def start(self, window: Window) -> None:
        if self._run.options.extra_http_headers and window.context.browser:
            self._devtools = devtools = await window.context.browser.new_browser_cdp_session()
            devtools.on(
                "Fetch.requestPaused", lambda e: self._chores.spawn(self._send(devtools, e))
            )
            await devtools.send("Fetch.enable")

    async def stop(self) -> None:
        if self._devtools:
            with suppress(PlaywrightError):
                await self._devtools.detach()

    async def _send(self, devtools: CDPSession, paused: dict[str, Any]) -> None:
        request, answer = paused["request"], {"requestId": paused["requestId"]}
        with suppress(PlaywrightError):  # the page has moved on
            try:
                extra = await self._for(origin(request["url"]))
            except GoferError:  # without its headers, it would be another request
                await devtools.send("Fetch.failRequest", answer | {"errorReason": "Failed"})
                return
            if extra:
                headers = {name.lower(): value for name, value in request["headers"].items()}
                answer["headers"] = [{"name": n, "value": v} for n, v in (headers | extra).items()]
            await devtools.send("Fetch.continueRequest", answer)

    async def _for(self, place: str) -> dict[str, str]:
        if place not in self._by_origin:
            headers = {}
            for name, text in self._run.options.extra_http_headers.items():
                with suppress(RefusedError):
                    value = headers[name.lower()] = await reveal(self._bus, self._run, text, place)
                    for secret in (value, value.rpartition(" ")[2]):  # with and without "Bearer"
                        if len(secret) >= _SHORTEST_TOKEN:
                            self._masks.hide(secret, f"(the header {name})")
            self._by_origin[place] = headers
        return self._by_origin[place]
