"""Live view: a person watches a browser, takes it over, and hands it back."""

import asyncio
import json
from contextlib import nullcontext, suppress
from typing import Any

from playwright.async_api import Error as PlaywrightError
from pydantic import ValidationError

from gofer_browser import person
from gofer_browser.runtime import first_line
from gofer_browser.seat import Seat
from gofer_common.errors import ConflictError, GoferError
from gofer_common.tunnel import Payload, Tunnel, until_one_ends

_STATE_S = 0.25  # a dialog, or another viewer taking over, draws no frame
_AWAY_S = 600  # then a forgotten tab stops holding up the run


class Viewer:
    def __init__(self, seat: Seat, tunnel: Tunnel) -> None:
        self._seat = seat
        self._tunnel = tunnel
        self._frame: bytes | None = None  # only the newest, so a slow link never falls behind
        self._news = asyncio.Event()
        self._told: dict[str, Any] = {}
        self._away: asyncio.TimerHandle | None = None
        self._inputs = asyncio.Queue[person.Input](1000)

    async def serve(self) -> None:
        screen = self._seat.screen
        screen.add_viewer(self._show)
        try:
            await until_one_ends(self._send(), self._listen(), self._obey())
        finally:
            screen.viewers.discard(self._show)
            self._hand_back()

    def _show(self, jpeg: bytes) -> None:
        self._frame = jpeg
        self._news.set()

    async def _send(self) -> None:
        while True:
            self._news.clear()
            await self._tell_state()
            frame, self._frame = self._frame, None
            if frame:
                await self._tunnel.send(frame)
            with suppress(TimeoutError):
                async with asyncio.timeout(_STATE_S):
                    await self._news.wait()

    async def _tell_state(self) -> None:
        seat, tabs = self._seat, self._seat.tabs
        if tabs.current.is_closed() and (seat.person or not seat.turn.locked()):
            await tabs.settle()
        state = {
            "type": "state",
            "url": tabs.current.url,
            "tabs": [page.url for page in tabs.pages],
            "tab": tabs.current in tabs.pages and tabs.pages.index(tabs.current) + 1,
            "control": "you" if seat.person is self else "other" if seat.person else "none",
            "dialog": seat.dialog and {"kind": seat.dialog.type, "text": seat.dialog.message},
            "picker": seat.pickers.shown if seat.person is self else None,
        }
        if state != self._told:
            self._told = state
            await self._tunnel.send(json.dumps(seat.masks.scrub_json(state)))

    async def _listen(self) -> None:
        async for message in self._tunnel:
            if event := await self._read(message):
                # The click that opened a dialog doesn't return until it is answered.
                is_answer = isinstance(event, person.Answer)
                await (self._handle(event) if is_answer else self._inputs.put(event))

    async def _read(self, message: Payload) -> person.Input | None:
        try:
            return person.INPUT.validate_json(message)
        except ValidationError as error:
            fault = error.errors()[0]
            await self._refuse(f"{'.'.join(map(str, fault['loc'])) or 'message'}: {fault['msg']}")
            return None

    async def _obey(self) -> None:
        while True:
            await self._handle(await self._inputs.get())

    async def _handle(self, event: person.Input) -> None:
        try:
            if event.type == "take_over":
                await self._take_over()
            elif event.type == "hand_back":
                self._hand_back()
            elif self._seat.person is not self:
                raise ConflictError("Take over first.")
            else:
                self._stay()
                lesson, self._seat.was_used = self._seat.lesson, True
                async with lesson.watching(event) if lesson else nullcontext():
                    await person.perform(self._seat, event)
                self._seat.screen.look_again()
        except GoferError as error:
            await self._refuse(str(error))
        except PlaywrightError as error:
            await self._refuse(first_line(error))
        self._news.set()

    async def _take_over(self) -> None:
        seat = self._seat
        if seat.person and seat.person is not self:
            raise ConflictError("Someone else has control.")
        if seat.person is None:
            await seat.turn.acquire()  # the action under way ends first
            seat.person, seat.tabs.follows_popups = self, True
            seat.hand_back = self._hand_back
            self._stay()

    def _stay(self) -> None:
        if self._away:
            self._away.cancel()
        self._away = asyncio.get_running_loop().call_later(_AWAY_S, self._hand_back)

    def _hand_back(self) -> None:
        seat = self._seat
        if self._away:
            self._away.cancel()
        if seat.person is self:
            seat.person, seat.tabs.follows_popups = None, seat.on_download is None
            seat.pickers.follow(None)
            seat.turn.release()

    async def _refuse(self, why: str) -> None:
        message = {"type": "error", "message": self._seat.masks.scrub(why)}
        await self._tunnel.send(json.dumps(message))
