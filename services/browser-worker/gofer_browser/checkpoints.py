"""The browser's state, encrypted in the store, from which a new session can go on."""

import asyncio
import json
import logging
import os
from contextlib import suppress
from typing import Any

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from minio.error import S3Error
from playwright.async_api import BrowserContext, Route
from playwright.async_api import Error as PlaywrightError
from pydantic import BaseModel

from gofer_browser import runtime
from gofer_browser.secrets import Secrets
from gofer_browser.tabs import NAVIGATION_S, Tabs
from gofer_browser.witness import Snapshot, Witness
from gofer_common.bus import Request
from gofer_common.contracts import vault
from gofer_common.contracts.browser import Restored
from gofer_common.places import origin
from gofer_common.platform import Platform

log = logging.getLogger(__name__)

_NONCE_BYTES = 12
_FLASH_LINES = 3  # so few new lines after a submit are a message, which a reload doesn't show
_LINES_KEPT = 0.9


class State(BaseModel, hide_input_in_errors=True):
    format: int = 1
    cookies: list[Any]
    storage: dict[str, Any]  # by origin
    url: str
    lines: list[str]
    fields: list[list[Any]]
    typed: list[tuple[str, str, str]]  # see Secrets.typed


class Checkpoints:
    def __init__(
        self, platform: Platform, secrets: Secrets, context: BrowserContext, tabs: Tabs
    ) -> None:
        self._platform = platform
        self._secrets = secrets
        self._context = context
        self._tabs = tabs
        self._storage: dict[str, Any] = {}
        self._flash: list[str] = []
        self._cipher: AESGCM | None = None
        self._uploads: list[asyncio.Task[None]] = []

    async def save(self, key: str, page: Snapshot, passing: list[str] | None = None) -> None:
        """Read the state now, and store it in the background. `passing`: a submit's new lines."""
        if passing is not None:
            self._flash = passing if len(passing) <= _FLASH_LINES else []
        current = self._tabs.current
        with suppress(runtime.FrameGoneError):
            if stored := await runtime.call(current.main_frame, "storage"):
                self._storage[origin(current.url)] = json.loads(stored)
        state = State(
            cookies=await self._context.cookies(),
            storage=self._storage,
            url=self._tabs.posted_from.get(current, current.url),  # never post again
            lines=[line for line in page.text.splitlines() if line not in self._flash],
            fields=page.fields,
            typed=list(self._secrets.typed),
        )
        self._uploads.append(asyncio.create_task(self._upload(key, json.dumps(state.model_dump()))))

    async def flush(self) -> None:
        uploads, self._uploads = self._uploads, []
        await asyncio.gather(*uploads)

    async def restore(self, key: str, with_page: bool, witness: Witness) -> Restored:
        try:
            sealed = await self._platform.store.read(key)
        except S3Error:
            return Restored(found=False, mismatch="its state was not saved")
        plain = (await self._key()).decrypt(
            sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], key.encode()
        )
        state = State(**json.loads(plain))
        await self._secrets.recall(state.typed)
        await self._context.add_cookies(state.cookies)
        await self._restore_storage(state.storage)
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

    async def _restore_storage(self, storage: dict[str, Any]) -> None:
        """Each origin is opened as an empty page that never reaches the network."""

        async def blank(route: Route) -> None:
            await route.fulfill(content_type="text/html", body="")

        self._storage, page = storage, self._tabs.current
        await page.route("**/*", blank)
        for place, stored in storage.items():
            if place and any(stored.values()):
                await page.goto(f"{place}/gofer-restore")
                await runtime.call(page.main_frame, "fillStorage", stored)
        await page.unroute("**/*", blank)

    async def _upload(self, key: str, state: str) -> None:
        nonce = os.urandom(_NONCE_BYTES)
        try:
            sealed = (await self._key()).encrypt(nonce, state.encode(), key.encode())
            await self._platform.store.write(key, nonce + sealed)
        except Exception:  # the run goes on; only a crash would need it
            log.exception("A checkpoint was not stored")

    async def _key(self) -> AESGCM:
        if self._cipher is None:
            key = await self._platform.bus.call(
                vault.DATA_KEY, Request(org_id=self._secrets.block.org_id)
            )
            self._cipher = AESGCM(bytes.fromhex(key.value))
        return self._cipher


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
