"""One request for a code or a link, from the wait for the account's turn to its arrival."""

import asyncio
import hashlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime

from cachetools import TTLCache
from sqlmodel import select

from gofer_common import seeds
from gofer_common.contracts import vault
from gofer_common.errors import (
    InvalidError,
    NoCodeError,
    RefusedError,
    SessionLostError,
    SupersededError,
    UnreachableError,
)
from gofer_common.mail.connection import Route
from gofer_common.places import origin
from gofer_common.platform import Platform
from gofer_common.tables import Credential, Run
from gofer_vault.codes import inbox, polled
from gofer_vault.codes.accounts import Turns, lost_session
from gofer_vault.codes.finding import Found, find
from gofer_vault.codes.pushed import Pushed, identity

_LOOK_EVERY_S = 0.25
_OUTSIDE_EVERY_S = 10  # reached by doubling from 1 s, as most codes come within a few
_TIME_TO_SEND_S = 8
# A TOTP URL may go on answering with the last code until the next arrives, or always give the same.
SPENT_FOR_S = 30


@dataclass(frozen=True)
class Sources:
    """Where an account's messages arrive."""

    identifiers: list[str]
    url: str | None
    inbox: vault.Inbox | None

    @classmethod
    def of(cls, credential: Credential | None, given: vault.CodeSource) -> "Sources":
        own = credential.totp_identifier if credential else None
        mailbox = credential.details.get("totp_inbox") if credential else None
        return cls(
            list(dict.fromkeys(identity(each) for each in (own, given.identifier) if each)),
            given.url,
            vault.Inbox(**mailbox) if mailbox else None,
        )

    def account(self, credential: Credential | None) -> str | None:
        """Logins whose messages can't be told apart are one account."""
        if self.inbox:
            return f"inbox {self.inbox.credential_id} {self.inbox.folder}"
        if self.identifiers:
            return f"identifier {self.identifiers[0]}"
        return self.url and f"url {self.url} {credential.username if credential else ''}"

    def __str__(self) -> str:
        return " or ".join(
            [
                *(f"a push for {each}" for each in self.identifiers),
                *([f"the TOTP URL at {origin(self.url)}"] if self.url else []),
                *([f"{self.inbox.folder} at {self.inbox.host}"] if self.inbox else []),
            ]
        )


@dataclass
class Wait:
    platform: Platform
    pushed: Pushed
    spent: TTLCache[str, bool]
    run: Run
    request: vault.Reveal
    awaited: str = ""
    _trouble: str = ""

    async def for_authenticator(self, seed: seeds.Seed) -> str:
        """A site takes each time step once, so each goes to one caller."""
        self.awaited = "an authenticator code that no other run has used"
        steps = self.turns(f"seed {seed.key.hex()} {seed.period}")
        async for _ in self._rounds():
            step, gone = divmod(time.time(), seed.period)
            fresh = seed.period - gone >= min(_TIME_TO_SEND_S, seed.period / 3)
            if fresh and await steps.use(int(step)):
                return seed.code(int(step))
        raise self._timed_out()

    async def for_turn(self, turns: Turns) -> None:
        self.awaited = "another run to finish signing in to the same account"
        async for _ in self._rounds():
            if await turns.take(self.run, self.request.session_id, entering=True):
                return
        raise self._timed_out()

    async def for_message(
        self,
        turns: Turns,
        sources: Sources,
        route: Callable[[vault.Inbox], Awaitable[Route]],
        pick: Callable[[Found], str],
    ) -> str:
        """`pick` gives what is wanted of a message, or nothing."""
        wanted = "code" if self.request.field == "totp" else "sign-in link"
        ask_at, pause = 0.0, 1
        async for _ in self._rounds():
            self.awaited = "another run to finish signing in to the same account"
            if not (since := await turns.take(self.run, self.request.session_id, entering=False)):
                continue
            self.awaited = f"a {wanted} from {sources}"
            if value := await self._from_push(sources, since, pick):
                return value
            if time.monotonic() < ask_at:
                continue
            try:
                if sources.inbox:
                    mailbox = await route(sources.inbox)
                    arrived = await inbox.arrived(mailbox, sources.inbox, since)
                    if value := await self._from_mail(turns, arrived, pick):
                        return value
                if sources.url and (value := await self._from_url(turns, sources.url, pick)):
                    return value
            except UnreachableError as error:
                self._trouble = f" {error}"
            ask_at, pause = time.monotonic() + pause, min(2 * pause, _OUTSIDE_EVERY_S)
        raise self._timed_out()

    def turns(self, account: str) -> Turns:
        return Turns(self.platform.db, self.run.org_id, account)

    async def _from_push(
        self, sources: Sources, since: datetime, pick: Callable[[Found], str]
    ) -> str:
        rows = await self.pushed.waiting(self.run, sources.identifiers, since)
        for at, row in enumerate(rows):
            if (value := pick(await self.pushed.read(row))) and await self.pushed.use(row):
                for older in rows[at + 1 :]:
                    await self.pushed.use(older)
                return value
        if rows:
            came = "magic_link" if self.request.field == "totp" else "totp"
            raise InvalidError(f"The message that came is for the placeholder {came}.")
        return ""

    async def _from_mail(
        self, turns: Turns, arrived: list[tuple[int, Found]], pick: Callable[[Found], str]
    ) -> str:
        for number, found in arrived:
            try:
                if (value := pick(found)) and await turns.use(number):
                    return value
            except RefusedError as error:  # other sites write to an inbox too
                self._trouble = f" {error}"
        return ""

    async def _from_url(self, turns: Turns, url: str, pick: Callable[[Found], str]) -> str:
        answer = await polled.ask(self.platform, self.run, url)
        value = pick(await asyncio.to_thread(find, answer))
        if answer and not value:
            self._trouble = " The TOTP URL's answer held none."
        digest = hashlib.sha256(f"{turns.id} {value}".encode()).hexdigest()
        if not value or digest in self.spent:
            return ""
        self.spent[digest] = True
        return value

    async def _rounds(self) -> AsyncIterator[None]:
        """Until the time is up. Nobody tells of a cancel or a dead browser, so each round looks."""
        db, deadline = self.platform.db, time.monotonic() + self.platform.settings.code_wait_s
        still_open = select(Run.id).filter_by(
            id=self.run.id, finished_at=None, cancel_requested_at=self.run.cancel_requested_at
        )
        while time.monotonic() < deadline:
            yield
            await asyncio.sleep(_LOOK_EVERY_S)
            if not await db.first(still_open):
                raise SupersededError(f"The run ended while it waited for {self.awaited}.")
            if await db.first(lost_session(self.request.session_id)):
                raise SessionLostError("The browser session has ended.")

    def _timed_out(self) -> NoCodeError:
        waited = self.platform.settings.code_wait_s
        return NoCodeError(f"Waited {waited:g} s in vain for {self.awaited}.{self._trouble}")
