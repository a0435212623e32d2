"""What lasts as long as a browser does, whoever is using it: one run, the next, or a person."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from playwright.async_api import Dialog, Download
from playwright.async_api import Error as PlaywrightError

from gofer_browser.censor import Censor
from gofer_browser.chores import Chores
from gofer_browser.chromium import Window
from gofer_browser.pickers import Pickers
from gofer_browser.screen import Screen
from gofer_browser.stored import Stored
from gofer_browser.tabs import Tabs
from gofer_common.browser_state import States
from gofer_common.contracts.browser import OpenSession
from gofer_common.errors import TakenOverError
from gofer_common.masking import Masks
from gofer_common.platform import Platform

if TYPE_CHECKING:
    from gofer_browser.lesson import Lesson

_ASK_AGAIN_S = 20  # well within any command's deadline


class Seat:
    def __init__(self, platform: Platform, request: OpenSession, window: Window) -> None:
        self.request = request
        self.window = window
        self.masks = Masks()  # a page may show to a later run what an earlier one typed
        self.screen = Screen(Censor(self.masks, lambda: self.tabs.current))
        self.tabs: Tabs = Tabs(window, self._on_download, self.screen.watch)
        self.tabs.left_to_others = self._leave_dialog
        self.stored = Stored(States(platform, request.org_id), window, self.tabs, self.masks)
        self.on_download: Callable[[Download], None] | None = None  # set while a run has it
        self.turn = asyncio.Lock()  # held for a command, or by the person in control
        self.person: object | None = None
        self.touched = False  # by a person, since the run last looked
        self.was_used = False  # by a run or a person, so it may have left its first page
        self.lesson: Lesson | None = None
        self.downloads: list[str] = []  # the names of those that a person started
        self.hand_back: Callable[[], None] = lambda: None  # takes the control from that person
        self.keys_down: set[str] = set()
        self.dialog: Dialog | None = None  # waits for a person or a CDP client
        self.pickers = Pickers()
        self.guests = Chores("A live view or CDP connection broke")

    @property
    def is_kept(self) -> bool:
        return self.request.minutes is not None

    async def take_turn(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_ASK_AGAIN_S):
                    await self.turn.acquire()
                return
            if self.person:
                raise TakenOverError("A person has control of the browser.")

    async def tidy_for_run(self) -> None:
        """A person may have left a dialog or a menu open, or Shift held down."""
        await self.answer_dialog()
        await self.pickers.close()
        while self.keys_down:
            with suppress(PlaywrightError):
                await self.tabs.current.keyboard.up(self.keys_down.pop())

    async def answer_dialog(self, accept: bool = False, text: str = "") -> None:
        dialog, self.dialog = self.dialog, None
        if dialog:
            with suppress(PlaywrightError):  # a CDP client may have answered it
                await (dialog.accept(text) if accept else dialog.dismiss())

    def _leave_dialog(self, dialog: Dialog) -> bool:
        if self.person or not self.on_download:
            self.dialog = dialog
        return self.dialog is dialog

    def _on_download(self, download: Download) -> None:
        if self.on_download:
            self.on_download(download)
        elif self.lesson:
            self.downloads.append(download.suggested_filename)
            self.tabs.traffic.done("download")
