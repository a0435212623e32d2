"""Passkeys, in Chromium's own virtual authenticator, which gives one only to its rpId's pages.

Playwright's `context.credentials` would sign for any page that names that rpId.
"""

import asyncio
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Page
from playwright.async_api import Error as PlaywrightError

from gofer_browser.tabs import Tabs
from gofer_common.bus import Bus
from gofer_common.contracts import vault
from gofer_common.contracts.browser import Begin
from gofer_common.errors import GoferError

_AUTHENTICATOR = {
    "protocol": "ctap2",
    "transport": "internal",
    "hasResidentKey": True,
    "hasUserVerification": True,
    "isUserVerified": True,
}
_CDP_NAMES = {
    "credential_id": "credentialId",
    "rp_id": "rpId",
    "private_key": "privateKey",
    "user_handle": "userHandle",
    "sign_count": "signCount",
}


class Passkeys:
    def __init__(self, bus: Bus, tabs: Tabs) -> None:
        self._bus, self._tabs = bus, tabs
        self._block: Begin | None = None
        self._attached: dict[Page, CDPSession] = {}
        self._enrolling: set[asyncio.Task[None]] = set()

    async def begin(self, block: Begin) -> None:
        """A block has only the passkeys of the credentials that it names."""
        await self.remove()
        self._block = block
        await self.attach()

    async def remove(self) -> None:
        """The browser may go on to another run. A passkey that was just made is stored first."""
        await asyncio.gather(*self._enrolling)
        while self._attached:
            with suppress(PlaywrightError):
                await self._attached.popitem()[1].detach()

    async def attach(self) -> None:
        """An authenticator belongs to one tab, so each gets its own as it becomes current."""
        block, page = self._block, self._tabs.current
        if not (block and block.passkeys) or page in self._attached or page.is_closed():
            return
        devtools = self._attached[page] = await page.context.new_cdp_session(page)
        await devtools.send("WebAuthn.enable")
        added = await devtools.send("WebAuthn.addVirtualAuthenticator", {"options": _AUTHENTICATOR})
        asked = [
            vault.OfCredential(org_id=block.org_id, run_id=block.run_id, credential_id=each)
            for each in block.passkeys
        ]
        stored = [(await self._bus.call(vault.PASSKEY, each)).passkey for each in asked]
        for passkey in filter(None, stored):
            credential = {_CDP_NAMES[name]: value for name, value in passkey}
            credential["isResidentCredential"] = True
            await devtools.send("WebAuthn.addCredential", {**added, "credential": credential})
        owner = next((each for each, has in zip(asked, stored, strict=True) if not has), asked[0])

        def on_added(event: dict[str, Any]) -> None:
            task = asyncio.create_task(self._enroll(owner, page.url, event["credential"]))
            self._enrolling.add(task)
            task.add_done_callback(self._enrolling.discard)

        devtools.on("WebAuthn.credentialAdded", on_added)

    async def _enroll(self, owner: vault.OfCredential, url: str, made: dict[str, Any]) -> None:
        passkey = vault.Passkey(
            **{ours: made[its] for ours, its in _CDP_NAMES.items() if its in made}
        )
        try:
            await self._bus.call(
                vault.ENROLL, vault.Enroll(**dict(owner), url=url, passkey=passkey)
            )
            self._tabs.notes.append("The new passkey is stored with the credential.")
        except GoferError as error:
            self._tabs.notes.append(f"FAILED to store the new passkey: {error}")
