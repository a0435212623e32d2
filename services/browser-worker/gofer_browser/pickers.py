"""The browser's own windows, which a viewer stands in for: a select's menu, the file chooser."""

import asyncio
import mimetypes
from contextlib import suppress
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import FileChooser, FilePayload, Frame, Page

from gofer_browser import frames, runtime
from gofer_common.errors import BrowserError, ConflictError, InvalidError
from gofer_common.filenames import safe_name

_LOOK_S = 2  # a page that has begun to load another may not answer


class Pickers:
    def __init__(self) -> None:
        self.shown: dict[str, Any] | None = None  # what the person's viewer is to offer
        self._source: Frame | FileChooser | None = None
        self._page: Page | None = None

    def follow(self, page: Page | None) -> None:
        """The tab that the person uses, or none once they have handed back."""
        if page is self._page:
            return
        if self._page:
            self._page.remove_listener("filechooser", self._on_chooser)
        self._page = page
        if page:
            page.on("filechooser", self._on_chooser)

    async def look_for_menu(self) -> None:
        if not self._page:
            return
        frame, menu = self._page.main_frame, None
        with suppress(runtime.FrameGoneError, BrowserError, PlaywrightError, TimeoutError):
            async with asyncio.timeout(_LOOK_S):
                frame = (await frames.reach(self._page, None)).frame
                menu = await runtime.call(frame, "openMenu")
        if menu:
            self._source, self.shown = frame, {"kind": "menu", **menu}
        elif isinstance(self._source, Frame):
            self._source = self.shown = None

    async def choose(self, index: int) -> None:
        frame, options = self._source, (self.shown or {}).get("options", [])
        if not isinstance(frame, Frame):
            raise ConflictError("No menu is open.")
        texts = [each["text"] for each in options if each["index"] == index]
        await self.close()
        with suppress(runtime.FrameGoneError):
            if texts and await runtime.call(frame, "chooseFromMenu", index, texts[0]):
                return
        raise InvalidError(f"The menu has no option {index} to choose. Open it again.")

    async def give(self, files: list[tuple[str, bytes]]) -> None:
        if not isinstance(chooser := self._source, FileChooser):
            raise ConflictError("The page isn't asking for a file. Click its upload control first.")
        if len(files) > 1 and not chooser.is_multiple():
            raise InvalidError("The page takes only one file here.")
        await self.close()
        await chooser.set_files([_payload(safe_name(name), content) for name, content in files])

    async def close(self) -> None:
        source, self._source, self.shown = self._source, None, None
        if isinstance(source, Frame):
            with suppress(runtime.FrameGoneError):
                if await runtime.call(source, "openMenu"):  # or Escape would reach the page
                    await source.page.keyboard.press("Escape")

    def _on_chooser(self, chooser: FileChooser) -> None:
        self._source, self.shown = chooser, {"kind": "files", "multiple": chooser.is_multiple()}


def _payload(name: str, content: bytes) -> FilePayload:
    kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
    return {"name": name, "mimeType": kind, "buffer": content}
