"""The sessions that this worker owns: claiming, leasing, routing commands and closing."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any

from playwright.async_api import Error as PlaywrightError
from sqlmodel import col, update

from gofer_browser import jail, leases
from gofer_browser.chores import Chores
from gofer_browser.chromium import Chromiums
from gofer_browser.held import CommandT, Held, ReplyT, open_window
from gofer_browser.lesson import Lesson
from gofer_browser.live import Viewer
from gofer_browser.runtime import first_line
from gofer_browser.session import Session
from gofer_common.bus import Message
from gofer_common.contracts import browser, teaching
from gofer_common.errors import BrowserError, ConflictError, SessionLostError, UnavailableError
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.tables import BrowserSession, now
from gofer_common.tunnel import Tunnel

log = logging.getLogger(__name__)

_RENEW_S = 2
_DIED = re.compile("has been closed|crashed")  # Playwright exports no type for these


class Worker:
    def __init__(self, platform: Platform) -> None:
        self.id = new_id("bw")
        self.draining = False
        self._platform = platform
        self._chromiums = Chromiums(platform.settings.chromium)
        self._held: dict[str, Held] = {}
        # Each counts those being opened and closed. Idle kept sessions must not starve runs.
        self._of_runs: set[str] = set()
        self._kept: set[str] = set()
        self._leave_queue: Callable[[], Awaitable[None]] | None = None
        self._queue_change = asyncio.Lock()
        self._ending: dict[str, tuple[Held, asyncio.Task[None]]] = {}
        self._chores = Chores("A browser was not closed cleanly")

    async def offer_room(self) -> None:
        """Be in the queue group exactly while there is room for another session."""
        metrics = self._platform.telemetry.metrics
        metrics.browser_slots.set(0 if self.draining else self._platform.settings.max_sessions)
        metrics.browser_sessions.set(len(self._of_runs), {"kind": "run"})
        metrics.browser_sessions.set(len(self._kept), {"kind": "kept"})
        async with self._queue_change:
            room = not self.draining and len(self._of_runs) < self._platform.settings.max_sessions
            if room and self._leave_queue is None:
                self._leave_queue = await self._platform.bus.serve(browser.OPEN, self.open)
            elif not room and self._leave_queue:
                await self._leave_queue()
                self._leave_queue = None

    def route(
        self, handler: Callable[[Session, CommandT], Awaitable[ReplyT]]
    ) -> Callable[[CommandT], Awaitable[ReplyT]]:
        async def routed(command: CommandT) -> ReplyT:
            return await self._find(command.org_id, command.session_id).run(handler, command)

        return routed

    async def enter(self, request: browser.Enter) -> Message:
        await self._find(request.org_id, request.session_id).enter(request)
        return Message()

    async def close_session(self, request: browser.CloseSession) -> Message:
        """The run's result doesn't wait for the browser to go."""
        if held := self._even_if_ending(request):
            await asyncio.shield(self._chores.spawn(held.leave()))
            if not held.seat.is_kept:
                self._begin_ending(request.session_id, "completed")
        return Message()

    async def end(self, request: browser.CloseSession) -> Message:
        if self._even_if_ending(request):
            self._begin_ending(request.session_id, "completed")
            await asyncio.shield(self._ending[request.session_id][1])
        return Message()

    async def save(self, request: browser.SaveState) -> Message:
        seat = self._find(request.org_id, request.session_id).seat
        try:
            await seat.stored.save_whole(request.key)
        except PlaywrightError as error:
            cause = seat.masks.scrub(first_line(error))
            raise ConflictError(f"The browser's state can't be read now: {cause}") from None
        return Message()

    async def start_teaching(self, request: teaching.StartTeaching) -> Message:
        held = self._find(request.org_id, request.session_id)
        if held.session:
            raise ConflictError("A run is using this browser session.")
        held.seat.lesson = Lesson(held.seat, request.goal, request.credential_key)
        return Message()

    async def save_teaching(self, request: teaching.SaveTeaching) -> teaching.Shown:
        """The lesson goes on, in case what it gave is not stored."""
        if (lesson := self._find(request.org_id, request.session_id).seat.lesson) is None:
            raise ConflictError("Nothing is being taught in this session. A run ends a lesson.")
        return await lesson.shown(request.evidence)

    async def end_teaching(self, request: teaching.EndTeaching) -> Message:
        self._find(request.org_id, request.session_id).seat.lesson = None
        return Message()

    async def watch(self, request: browser.Connect) -> Message:
        held = self._find(request.org_id, request.session_id)
        return await self._host(held, request, lambda tunnel: Viewer(held.seat, tunnel).serve())

    async def attach(self, request: browser.Connect) -> Message:
        held = self._find(request.org_id, request.session_id)
        if not held.seat.window.folder:
            raise ConflictError("This browser session is not open to CDP clients.")
        devtools, held.had_client = await jail.connect(held.seat.window), True
        return await self._host(held, request, lambda tunnel: jail.carry(devtools, tunnel))

    async def keep_leases(self) -> None:
        """Renew the leases, and end what has run out or been left behind."""
        while True:
            try:
                await self._renew()
                await leases.advertise(self._platform, self.id, self.draining)
            except Exception:  # the database may be back for the next round
                log.exception("Leases were not renewed")
            await asyncio.sleep(_RENEW_S)

    async def stop(self, grace_s: float) -> None:
        self.draining = True
        await self.offer_room()
        deadline = asyncio.get_running_loop().time() + grace_s
        while self._is_in_use() and asyncio.get_running_loop().time() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        for session_id in list(self._held):
            self._begin_ending(session_id, "failed")
        await self._chores.finish()
        await self._chromiums.close()

    def _is_in_use(self) -> bool:
        """A run's browser that is still being opened counts."""
        return bool(self._of_runs) or any(held.session for held in self._held.values())

    def _find(self, org_id: str, session_id: str) -> Held:
        held = self._held.get(session_id)
        if held is None or held.seat.request.org_id != org_id:
            raise SessionLostError("The browser session has ended.")
        return held

    def _even_if_ending(self, request: browser.CloseSession) -> Held | None:
        ending = self._ending.get(request.session_id)
        held = ending[0] if ending else self._held.get(request.session_id)
        return held if held and held.seat.request.org_id == request.org_id else None

    async def _host(
        self,
        held: Held,
        request: browser.Connect,
        serve: Callable[[Tunnel], Coroutine[Any, Any, None]],
    ) -> Message:
        listening = asyncio.Event()

        async def guest() -> None:
            async with Tunnel(
                self._platform.bus, request.org_id, request.tunnel_id, "worker"
            ) as end:
                listening.set()
                await serve(end)

        held.seat.guests.spawn(guest())
        await listening.wait()
        return Message()

    async def _renew(self) -> None:
        if not (mine := self._of_runs | self._kept):
            return
        users = {
            session_id: held.is_settled and held.session for session_id, held in self._held.items()
        }
        rows = await leases.renew(self._platform.db, mine)
        for session_id, user in users.items():
            if (held := self._held.get(session_id)) is None:
                continue
            expires_at, is_wanted = rows.get(session_id, (None, False))
            if not expires_at and not is_wanted:
                self._begin_ending(session_id, "completed")
            elif expires_at and expires_at < now():
                self._begin_ending(session_id, "timeout")
            elif expires_at and not _is_alive(held):
                self._begin_ending(session_id, "failed")
            elif not is_wanted and user and held.session is user:
                self._chores.spawn(held.leave())

    async def open(self, request: browser.OpenSession) -> browser.Opened:
        limit = self._platform.settings.max_sessions
        taken = self._kept if request.minutes else self._of_runs
        if len(taken) >= limit and request.minutes:
            raise ConflictError(
                f"The limit of {limit} open browser sessions is reached. Close one."
            )
        if len(taken) >= limit or self.draining:
            raise UnavailableError("Every browser is busy.")
        await self._claim(request, taken)
        held = None
        try:
            await self.offer_room()
            window = await open_window(self._platform, self._chromiums, request)
            held = Held(self._platform, request, window)
            await held.start()
        except BaseException as error:
            await asyncio.shield(self._chores.spawn(self._end(request.session_id, held, "failed")))
            if isinstance(error, PlaywrightError) and _DIED.search(first_line(error)):
                raise SessionLostError("The browser crashed as it opened.") from None
            if isinstance(error, PlaywrightError):
                raise BrowserError(f"The browser didn't open: {first_line(error)}") from None
            raise
        self._held[request.session_id] = held
        return browser.Opened(worker_id=self.id)

    async def _claim(self, request: browser.OpenSession, taken: set[str]) -> None:
        taken.add(request.session_id)
        try:
            await leases.claim(self._platform.db, self.id, request)
        except BaseException:
            taken.discard(request.session_id)
            raise

    def _begin_ending(self, session_id: str, status: str) -> None:
        if held := self._held.pop(session_id, None):
            ending = self._chores.spawn(self._end(session_id, held, status))
            self._ending[session_id] = held, ending
            ending.add_done_callback(lambda _: self._ending.pop(session_id))

    async def _end(self, session_id: str, held: Held | None, status: str) -> None:
        mine = update(BrowserSession).where(col(BrowserSession.id) == session_id)
        try:
            if held:
                try:
                    await held.leave()
                finally:
                    await held.close()
        finally:
            self._of_runs.discard(session_id)
            self._kept.discard(session_id)
            await self.offer_room()
            await self._platform.db.execute(mine.values(closed_at=now(), ending=status))


def _is_alive(held: Held) -> bool:
    with suppress(SessionLostError):
        held.seat.tabs.check_alive()
        return True
    return False
