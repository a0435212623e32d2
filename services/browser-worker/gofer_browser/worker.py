"""The sessions that this worker owns: claiming, leasing, routing commands and closing."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import TypeVar

from sqlalchemy.dialects.postgresql import insert
from sqlmodel import col, select, update

from gofer_browser.chromium import Chromiums
from gofer_browser.session import Session
from gofer_common.bus import Message
from gofer_common.contracts import browser
from gofer_common.egress import load_policy
from gofer_common.errors import ConflictError, GoferError, SessionLostError, UnavailableError
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.tables import BrowserSession, Run, now

log = logging.getLogger(__name__)

CommandT = TypeVar("CommandT", bound=browser.Command)
ReplyT = TypeVar("ReplyT", bound=Message)

_LEASE = timedelta(seconds=8)
_RENEW_S = 2


class Worker:
    def __init__(self, platform: Platform) -> None:
        self.id = new_id("bw")
        self.draining = False
        self._platform = platform
        self._chromiums = Chromiums(platform.settings.chromium)
        self._sessions: dict[str, Session] = {}
        self._taken = 0  # sessions, including those being opened
        self._leave_queue: Callable[[], Awaitable[None]] | None = None
        self._queue_change = asyncio.Lock()
        self._commands: dict[str, set[asyncio.Task[object]]] = {}
        self._closing: dict[str, asyncio.Task[None]] = {}
        self._tidying: set[asyncio.Task[None]] = set()

    async def offer_room(self) -> None:
        """Be in the queue group exactly while there is room for another session."""
        async with self._queue_change:
            room = not self.draining and self._taken < self._platform.settings.max_sessions
            if room and self._leave_queue is None:
                self._leave_queue = await self._platform.bus.serve(browser.OPEN, self._open)
            elif not room and self._leave_queue:
                await self._leave_queue()
                self._leave_queue = None

    def route(
        self, handler: Callable[[Session, CommandT], Awaitable[ReplyT]]
    ) -> Callable[[CommandT], Awaitable[ReplyT]]:
        async def in_turn(session: Session, command: CommandT) -> ReplyT:
            async with session.turn:
                session.admit(command.epoch)  # a newer attempt may have come while it waited
                session.tabs.check_alive()
                try:
                    return session.secrets.scrub_message(await handler(session, command))
                except GoferError as error:
                    session.tabs.check_alive()
                    raise type(error)(session.secrets.masks.scrub(str(error))) from None

        async def routed(command: CommandT) -> ReplyT:
            session = self._sessions.get(command.session_id)
            if session is None or session.request.org_id != command.org_id:
                raise SessionLostError("The browser session has ended.")
            session.admit(command.epoch)
            task = asyncio.create_task(in_turn(session, command))
            running = self._commands[command.session_id]
            running.add(task)
            await asyncio.wait([task])
            running.discard(task)
            if task.cancelled():
                raise SessionLostError("The browser session was closed.")
            return task.result()

        return routed

    async def close_session(self, request: browser.CloseSession) -> Message:
        session = self._sessions.get(request.session_id)
        if session and session.request.org_id == request.org_id:
            self._begin_closing(request.session_id)
        if closing := self._closing.get(request.session_id):
            await asyncio.shield(closing)
        return Message()

    async def keep_leases(self) -> None:
        """Renew the leases, and close sessions that their runs have left behind."""
        while True:
            await asyncio.sleep(_RENEW_S)
            if not (held := list(self._sessions)):
                continue
            open_runs = select(Run.id).where(col(Run.finished_at).is_(None))
            try:
                renewed = await self._platform.db.execute(
                    update(BrowserSession)
                    .where(
                        col(BrowserSession.id).in_(held), col(BrowserSession.closed_at).is_(None)
                    )
                    .where(col(BrowserSession.run_id).in_(open_runs))
                    .values(lease_until=now() + _LEASE)
                    .returning(col(BrowserSession.id))
                )
            except Exception:  # the database may be back for the next round
                log.exception("Leases were not renewed")
                continue
            for session_id in set(held) - set(renewed.scalars()):
                self._begin_closing(session_id)

    async def stop(self, grace_s: float) -> None:
        self.draining = True
        await self.offer_room()
        deadline = asyncio.get_running_loop().time() + grace_s
        while self._sessions and asyncio.get_running_loop().time() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        for session_id in list(self._sessions):
            self._begin_closing(session_id)
        await asyncio.gather(*self._closing.values(), return_exceptions=True)
        await asyncio.gather(*self._tidying, return_exceptions=True)
        await self._chromiums.close()

    async def _open(self, request: browser.OpenSession) -> browser.Opened:
        if self._taken >= self._platform.settings.max_sessions:
            raise UnavailableError("Every browser is busy.")
        self._taken += 1
        try:
            await self.offer_room()
            policy, _ = await asyncio.gather(load_policy(self._platform), self._claim(request))
            window = await self._chromiums.take(request.org_id, request.headed, request.timezone)
        except BaseException:
            self._taken -= 1
            await self.offer_room()
            raise
        window.proxy.policy = policy
        session = self._sessions[request.session_id] = Session(self._platform, request, window)
        self._commands[request.session_id] = set()
        await session.tabs.start()
        return browser.Opened(worker_id=self.id)

    async def _claim(self, request: browser.OpenSession) -> None:
        row = BrowserSession(
            id=request.session_id,
            org_id=request.org_id,
            run_id=request.run_id,
            lane=request.lane,
            worker_id=self.id,
            lease_until=now() + _LEASE,
        )
        claim = insert(BrowserSession).values(row.model_dump()).on_conflict_do_nothing()
        if not (await self._platform.db.execute(claim.returning(col(BrowserSession.id)))).first():
            raise ConflictError("Another worker owns this browser session.")

    def _begin_closing(self, session_id: str) -> None:
        if session := self._sessions.pop(session_id, None):
            for command in self._commands.pop(session_id):
                command.cancel()
            closing = self._closing[session_id] = asyncio.create_task(self._close(session))
            closing.add_done_callback(lambda _: self._closing.pop(session_id))

    async def _close(self, session: Session) -> None:
        try:
            await asyncio.gather(session.camera.finish(), session.checkpoints.flush())
        finally:
            # The run's result doesn't wait for the context to go.
            tidying = asyncio.create_task(self._tidy(session))
            self._tidying.add(tidying)
            tidying.add_done_callback(self._tidying.discard)

    async def _tidy(self, session: Session) -> None:
        await session.window.close()
        await session.files.discard()
        self._taken -= 1
        await self.offer_room()
        mine = col(BrowserSession.id) == session.request.session_id
        await self._platform.db.execute(update(BrowserSession).where(mine).values(closed_at=now()))
