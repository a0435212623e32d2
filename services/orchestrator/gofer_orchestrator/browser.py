"""A handle on a browser session, which some worker owns."""

import asyncio
from contextlib import suppress
from typing import Any, Self, TypeVar

from sqlmodel import col

from gofer_common.bus import Message, Method
from gofer_common.contracts import browser
from gofer_common.db import owned
from gofer_common.errors import GoferError, SessionLostError, UnavailableError
from gofer_common.platform import Platform
from gofer_common.tables import BrowserSession, now

CommandT = TypeVar("CommandT", bound=browser.Command)
ReplyT = TypeVar("ReplyT", bound=Message)

_LEASE_CHECK_S = 3


class Browser:
    def __init__(
        self, platform: Platform, org_id: str, session_id: str, worker_id: str, epoch: int
    ) -> None:
        self._platform = platform
        self._address = {"org_id": org_id, "session_id": session_id, "epoch": epoch}
        self._org_id = org_id
        self._session_id = session_id
        self._worker_id = worker_id

    @classmethod
    async def open(cls, platform: Platform, request: browser.OpenSession, epoch: int) -> Self:
        opened = await platform.bus.call(browser.OPEN, request)
        return cls(platform, request.org_id, request.session_id, opened.worker_id, epoch)

    async def call(self, method: Method[CommandT, ReplyT], **fields: Any) -> ReplyT:
        """A dead worker sends no reply, so a slow command is given up when its lease runs out."""
        request = method.request(**self._address, **fields)
        answer = asyncio.create_task(self._platform.bus.call(method, request, self._worker_id))
        try:
            while not (await asyncio.wait([answer], timeout=_LEASE_CHECK_S))[0]:
                session = await self._platform.db.get(
                    BrowserSession, self._org_id, self._session_id, "browser session"
                )
                if session.lease_until < now():
                    raise SessionLostError("The browser worker stopped.")
            return answer.result()
        finally:
            answer.cancel()

    async def is_alive(self) -> bool:
        try:
            await self.call(browser.RECALL, command_id="")
        except (SessionLostError, UnavailableError):
            return False
        return True

    async def close(self) -> None:
        request = browser.CloseSession(org_id=self._org_id, session_id=self._session_id)
        with suppress(GoferError):  # a session whose worker is gone is closed already
            await self._platform.bus.call(browser.CLOSE, request, self._worker_id)


async def sessions_of(
    platform: Platform, org_id: str, run_id: str, epoch: int = 0
) -> list[Browser]:
    """The run's sessions that haven't been closed, newest first."""
    rows = await platform.db.all(
        owned(BrowserSession, org_id)
        .where(BrowserSession.run_id == run_id, col(BrowserSession.closed_at).is_(None))
        .order_by(col(BrowserSession.created_at).desc())
    )
    return [Browser(platform, org_id, row.id, row.worker_id, epoch) for row in rows]
