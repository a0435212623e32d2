"""A browser that this worker holds: opening it, the runs that take turns in it, and its end."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import TypeVar

from playwright.async_api import Error as PlaywrightError
from sqlmodel import col, update

from gofer_browser import borrowed, callers_tab, jail, runtime
from gofer_browser.chromium import Chromiums, Window
from gofer_browser.headers import ExtraHeaders
from gofer_browser.runtime import first_line
from gofer_browser.seat import Seat
from gofer_browser.session import Session
from gofer_browser.tabs import NAVIGATION_S
from gofer_common import profiles
from gofer_common.browser_state import last_key
from gofer_common.bus import Message
from gofer_common.contracts import browser
from gofer_common.contracts.actions import PageCall
from gofer_common.egress import load_policy, upstream
from gofer_common.errors import BrowserError, GoferError, SessionLostError, UnreachableError
from gofer_common.platform import Platform
from gofer_common.tables import BrowserSession

log = logging.getLogger(__name__)

CommandT = TypeVar("CommandT", bound=browser.Command)
ReplyT = TypeVar("ReplyT", bound=Message)

_EMPTY_S = 3
_UPLOADS_KEPT = 50
_CHANGED = browser.Outcome(
    error="not done: a person used the browser meanwhile, so look at the page again",
    category="stale",
)


def opens_to_cdp(request: browser.OpenSession) -> bool:
    return request.minutes is not None and not request.reuse_key and jail.is_possible()


async def open_window(
    platform: Platform, chromiums: Chromiums, request: browser.OpenSession
) -> Window:
    options = request.options
    if options.browser_address:
        return await borrowed.open_window(platform, request)
    policy, proxy = await asyncio.gather(
        load_policy(platform), upstream.find(platform, options.proxy_location)
    )
    if opens_to_cdp(request):
        window = await jail.open_window(chromiums)
    elif options.extra_http_headers or request.minutes:
        window = await chromiums.take_alone(request.headed, request.timezone)
    else:
        window = await chromiums.take(request.org_id, request.headed, request.timezone)
    window.proxy.policy, window.proxy.upstream = policy, proxy
    return window


class Held:
    def __init__(self, platform: Platform, request: browser.OpenSession, window: Window) -> None:
        self.seat = Seat(platform, request, window)
        self.session: Session | None = None  # of the run that is using it
        self.had_client = False
        self._platform = platform
        self._headers: ExtraHeaders | None = None
        self._commands: set[asyncio.Task[object]] = set()
        self._uploads: list[TemporaryDirectory[str]] = []
        self._changing = asyncio.Lock()
        self._left: Session | None = None  # its state is yet to be saved

    @property
    def is_settled(self) -> bool:
        """No run is entering or leaving, so its row says who is using it."""
        return not self._changing.locked()

    async def start(self) -> None:
        seat, request = self.seat, self.seat.request
        if request.run_id:
            await self._seat_run(request)
        await seat.tabs.start()
        seat.tabs.follows_popups = seat.is_kept
        if profile_id := request.options.browser_profile_id:
            await seat.stored.load(profiles.state_key(request.org_id, profile_id))
        await self._open_page(request)

    async def run(
        self, handler: Callable[[Session, CommandT], Awaitable[ReplyT]], command: CommandT
    ) -> ReplyT:
        if (session := self.session) is None:
            raise SessionLostError("The browser session has ended.")
        session.admit(command.epoch)
        task = asyncio.create_task(self._in_turn(session, handler, command))
        self._commands.add(task)
        await asyncio.wait([task])
        self._commands.discard(task)
        if task.cancelled():
            raise SessionLostError("The browser session was closed.")
        return task.result()

    async def enter(self, request: browser.Enter) -> None:
        seat = self.seat
        if self.session:
            self.session.admit(request.epoch)
        await self.leave()
        async with self._changing:
            seat.tabs.check_alive()
            if request.tab:
                await callers_tab.switch_to(seat.tabs, request.tab)
            seat.tabs.notes, seat.tabs.follows_popups = [], bool(seat.person)
            if self.had_client:
                await jail.reclaim_downloads(seat.window)
            session = await self._seat_run(request)
            session.admit(request.epoch)
            session.camera.begin_with_the_page()
            seat.window.proxy.policy, _ = await asyncio.gather(
                load_policy(self._platform), self._record_user(request.run_id, request.lane)
            )
            await self._open_page(request)

    async def leave(self) -> None:
        """The run's pictures and files are stored; and its state, if anything waits for that."""
        seat = self.seat
        async with self._changing:
            session, self.session = self.session, None
            if session is None:
                return
            for command in self._commands:
                command.cancel()
            self._left = session
            work = [session.camera.finish(), session.checkpoints.flush(), session.passkeys.remove()]
            if seat.is_kept or session.request.persists:
                work.append(self._save_what_was_left())
            await asyncio.gather(*work)
            if seat.is_kept:
                await self._clear_up_after(session)

    async def close(self) -> None:
        seat, last = self.seat, self._left
        try:
            await seat.guests.cancel()
            await self._save_what_was_left()
            if seat.is_kept and await self._saves_state():
                await self._try_to_save(last_key(seat.request.org_id, seat.request.session_id))
        finally:
            while self._uploads:
                self._uploads.pop().cleanup()
            await seat.window.close()
        if last:
            await last.files.discard()

    async def _open_page(self, request: browser.OpenSession) -> None:
        tabs = self.seat.tabs
        if url := request.url or callers_tab.still_to_open(tabs.current, request.tab):
            try:
                await tabs.current.goto(url, wait_until="commit", timeout=NAVIGATION_S * 1000)
            except PlaywrightError as error:
                raise tabs.failed_navigation or UnreachableError(first_line(error)) from None

    async def _in_turn(
        self,
        session: Session,
        handler: Callable[[Session, CommandT], Awaitable[ReplyT]],
        command: CommandT,
    ) -> ReplyT:
        seat = self.seat
        if isinstance(command, browser.Begin) and command.was_helped:
            seat.hand_back()  # whoever said to carry on is done with the browser
        await seat.take_turn()
        try:
            session.admit(command.epoch)  # a newer attempt may have come while it waited
            session.tabs.check_alive()
            await seat.tidy_for_run()
            if isinstance(command, browser.Begin | browser.Observe | browser.Act):
                touched, seat.touched = seat.touched, False
                # It was decided on a page that is no longer there; code looks for itself.
                is_decided = isinstance(command, browser.Act) and not isinstance(
                    command.action, PageCall
                )
                if touched and is_decided:
                    return _CHANGED  # type: ignore[return-value]
            return session.secrets.scrub_message(await handler(session, command))
        except GoferError as error:
            session.tabs.check_alive()
            raise type(error)(seat.masks.scrub(str(error))) from None
        finally:
            seat.turn.release()

    async def _seat_run(self, request: browser.OpenSession) -> Session:
        self.seat.was_used, self.seat.lesson = True, None
        self.session = session = Session(self._platform, request, self.seat)
        self._headers = ExtraHeaders(self._platform.bus, request, self.seat.masks)
        await self._headers.start(self.seat.window)
        return session

    async def _clear_up_after(self, session: Session) -> None:
        seat = self.seat
        if session.request.tab and (uploads := session.files.give_up_scratch()):
            self._uploads.append(uploads)  # the script may send the form later
        while len(self._uploads) > _UPLOADS_KEPT:
            self._uploads.pop(0).cleanup()
        await session.files.discard()
        await session.passkeys.begin(session.block.model_copy(update={"passkeys": []}))
        # The next run must not submit what this one left in a field. A script means to.
        if seat.masks and not session.request.brief:
            await seat.answer_dialog()
            for frame in [frame for page in seat.tabs.pages for frame in page.frames]:
                with suppress(runtime.FrameGoneError, BrowserError):
                    await runtime.call(frame, "emptyConcealed", limit_s=_EMPTY_S)
        if self._headers:
            await self._headers.stop()
        seat.on_download, seat.tabs.follows_popups = None, True
        seat.tabs.traffic.on_write = lambda: None
        seat.stored.inherit_secrets()
        await self._record_user(None, "")

    async def _save_what_was_left(self) -> None:
        session, self._left = self._left, None
        run = session and session.request
        # Not for one item of a parallel loop.
        if session and run and run.lane.endswith(run.run_id) and not run.brief:
            await self._try_to_save(last_key(run.org_id, run.run_id), bool(session.secrets.typed))

    async def _try_to_save(self, key: str, signed_in: bool = False) -> None:
        with suppress(SessionLostError):
            self.seat.tabs.check_alive()
            try:
                await self.seat.answer_dialog()
                await self.seat.stored.save_whole(key, signed_in)
            except Exception as error:  # its message may quote the page
                log.warning("A browser's last state was not saved (%s)", type(error).__name__)

    async def _saves_state(self) -> bool:
        request = self.seat.request
        row = await self._platform.db.get(
            BrowserSession, request.org_id, request.session_id, "session"
        )
        return row.saves_state

    async def _record_user(self, run_id: str | None, lane: str) -> None:
        mine = update(BrowserSession).where(col(BrowserSession.id) == self.seat.request.session_id)
        await self._platform.db.execute(mine.values(run_id=run_id, lane=lane))
