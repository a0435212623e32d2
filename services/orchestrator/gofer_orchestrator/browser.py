"""A handle on a browser session, which some worker owns."""

from contextlib import suppress
from typing import Any, TypeVar

from sqlmodel import col, update

from gofer_common.bus import Message, Method, Request
from gofer_common.contracts import browser
from gofer_common.errors import GoferError, SessionLostError, TakenOverError, UnavailableError
from gofer_common.platform import Platform
from gofer_common.tables import BrowserSession, now

RequestT = TypeVar("RequestT", bound=Request)
ReplyT = TypeVar("ReplyT", bound=Message)


class Browser:
    def __init__(
        self, platform: Platform, org_id: str, session_id: str, worker_id: str, epoch: int
    ) -> None:
        self.id = session_id
        self.start_url = "about:blank"  # where the page was when the block took over
        self.is_unused = False
        self.begun: dict[str, Any] = {}  # what the block told it
        self._platform = platform
        self._org_id = org_id
        self._worker_id = worker_id
        self._address: dict[str, Any] = {"org_id": org_id, "session_id": session_id, "epoch": epoch}

    async def call(self, method: Method[RequestT, ReplyT], **fields: Any) -> ReplyT:
        """Silence means a lost session only once its lease has run out: the bus may be away."""
        request = method.request(**self._address, **fields)
        try:
            while True:
                with suppress(TakenOverError):  # the worker has waited a while already
                    return await self._platform.bus.call(method, request, self._worker_id)
        except UnavailableError:
            row = await self._platform.db.get(BrowserSession, self._org_id, self.id, "session")
            if row.lease_until < now():
                raise SessionLostError("The browser worker stopped.") from None
            raise

    async def begin(self, fields: dict[str, Any]) -> None:
        self.begun = fields
        begun = await self.call(browser.BEGIN, **fields)
        self.start_url, self.is_unused = begun.url, begun.is_unused

    async def close(self) -> None:
        with suppress(GoferError):
            await self.call(browser.CLOSE)
            return
        # Its worker is gone, or closes it on seeing this. A kept one isn't the run's to close.
        mine = update(BrowserSession).where(
            col(BrowserSession.id) == self.id, col(BrowserSession.expires_at).is_(None)
        )
        await self._platform.db.execute(mine.values(closed_at=now()))
