"""Going through a list to its end: down each page, and from page to page."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from playwright.async_api import Frame
from pydantic import TypeAdapter

from gofer_browser import runtime
from gofer_browser.actions.hand import ActionError, Hand, next_change
from gofer_browser.lists.view import Row, Sheet, View
from gofer_common.contracts.actions import Collect

MAX_ITEMS = 20_000
_LIMIT_S = 600
_LOADS_S = 10
_TURNS_S = 3  # once the page's requests have been answered
_VIEWS = TypeAdapter(list[View])


class PartialError(Exception):
    """The rest of the list can't be had. The message says why."""


class _EnoughError(Exception):
    pass


async def views(frame: Frame, **options: Any) -> list[View]:
    return _VIEWS.validate_json(await runtime.call(frame, "viewLists", {"turned": 0, **options}))


class Gathering:
    def __init__(self, hand: Hand, action: Collect, view: View) -> None:
        self.view = view
        self.slots = dict(view.slots)
        self.capped = False
        self._hand = hand
        self._action = action
        self._sheets = [Sheet()]
        self._uneven = 0
        self._deadline = time.monotonic() + _LIMIT_S

    @property
    def rows(self) -> list[Row]:
        return [row for sheet in self._sheets for row in sheet.rows][: self._action.limit]

    async def run(self) -> None:
        """Raises PartialError, with `rows` holding what there is."""
        try:
            await self._read()
            while self._action.pages and "previous" in self.view.ways:
                await self._turn("previous")
            await self._walk()
        except _EnoughError:
            self.capped = True
        except ActionError as error:
            raise PartialError(f"its next page couldn't be opened: {error}") from None
        if any(sheet.has_gaps for sheet in self._sheets):
            raise PartialError("some of its rows never showed while it was scrolled")
        if self._uneven:
            raise PartialError("some of its rows don't line up with its headings")

    async def _walk(self) -> None:
        stated, seen, pages = self.view.total, [], self._action.pages
        while True:
            answered = await self._sweep()
            view, count = self.view, len(self.rows)
            if view.total is not None and stated is not None and view.total < stated:
                raise PartialError("it changed while it was being read")
            stated = view.total if view.total is not None else stated
            way = next((each for each in ("more", "next") if each in view.ways), None)
            if not (pages and way and view.rows) or (count == stated and way == "next"):
                break
            seen.append((view.place, view.texts))
            await self._turn(way)
            ended = way == "more" and self.view.texts == view.texts  # its button just went away
            if not (ended or self._has_grown(view, way)):
                if (self.view.place, self.view.texts) in seen:
                    raise PartialError(f'"{view.ways[way]}" led to rows that it had shown before')
                self._sheets.append(Sheet())
        if count == stated or (not pages and view.ways):
            return
        if stated is not None:
            raise PartialError(f"the page says that there are {stated}")
        if view.pages and view.pages > len(self._sheets):
            raise PartialError(f"the page says that there are {view.pages} pages")
        if not answered:
            raise PartialError("a request for more of it failed")
        if "doubt" in view.ways:
            raise PartialError(f'"{view.ways["doubt"]}" may lead to more of it, or elsewhere')

    def _has_grown(self, before: View, way: str) -> bool:
        """Whether a click added to the page's rows, or brought others in their place."""
        old, new = before.texts, self.view.texts
        if len(new) > len(old) and new[: len(old)] == old:
            return True
        return way == "more" and self.view.extent > before.extent and old[-1] in new

    async def _sweep(self) -> bool:
        """Returns whether the site answered all that reaching the end made the page ask."""
        sheet, traffic = self._sheets[-1], self._hand.tabs.traffic
        if not sheet.rows:
            await self._scroll("top")
        while True:
            failures = traffic.failures
            await self._take(sheet)
            while True:
                before, since = len(sheet.rows), traffic.failures
                moved = await self._scroll("down") or await self._waits_to_load()
                await self._take(sheet)
                failures = since if len(sheet.rows) > before else failures
                if not moved and len(sheet.rows) == before:
                    break
            loaded = sum(slot.isdigit() for slot in self.slots)
            if self.view.columns <= loaded and not self._lacks_cells(sheet, loaded):
                break
            if not await self._scroll("right"):
                break
            await self._scroll("top")
        if self.view.columns:
            await self._scroll("left")
        return traffic.failures == failures

    async def _waits_to_load(self) -> bool:
        """Reaching the end may have started a timer that loads more."""
        waited = False
        with suppress(runtime.FrameGoneError):
            while len(self.rows) != self.view.total and await runtime.call(
                self._hand.frame, "slowTimerPending"
            ):
                waited = True
        if waited:
            await self._settle()
        return waited

    def _lacks_cells(self, sheet: Sheet, columns: int) -> bool:
        return bool(self.view.columns) and any(len(row.cells) < columns for row in sheet.rows)

    async def _take(self, sheet: Sheet) -> None:
        loaded = await self._until(lambda: not self.view.busy, _LOADS_S)
        sheet.add(self.view.rows)
        self.slots |= self.view.slots
        self._uneven += self.view.uneven
        count = sum(len(each.rows) for each in self._sheets)
        if not loaded:
            raise PartialError(f"it was still loading after {_LOADS_S} s")
        limit = self._action.limit
        if limit and count > limit and not self._is_wide():
            raise _EnoughError
        if count > MAX_ITEMS:
            raise PartialError(f"it has more than the limit of {MAX_ITEMS:,} items")

    def _is_wide(self) -> bool:
        return self.view.columns > sum(slot.isdigit() for slot in self.view.slots)

    async def _scroll(self, to: str) -> bool:
        with suppress(runtime.FrameGoneError):
            if not await runtime.call(self._hand.frame, "scrollList", to):
                return False
        await self._settle()
        return True

    async def _turn(self, way: str) -> None:
        before = self.view
        await self._hand.ask("aimAtWay", way)
        await self._hand.click()
        await self._settle(lost=f'"{before.ways[way]}" led to a page without it')

        def changed() -> bool:
            grew = way == "more" and self.view.extent > before.extent
            return grew or self.view.texts != before.texts

        if not await self._until(changed, _TURNS_S) and self.view.place == before.place:
            if way == "previous":  # it stays enabled on the first page
                self.view.ways.pop(way, None)
            elif way == "next" or way in self.view.ways:
                raise PartialError(f'"{before.ways[way]}" brought nothing new')

    async def _settle(self, lost: str = "it left the page") -> None:
        self._hand.tabs.traffic.begin()
        await self._hand.tabs.settle(self._hand.frame)
        await self._read(lost)

    async def _until(self, holds: Callable[[], bool], limit_s: float) -> bool:
        deadline = time.monotonic() + limit_s
        while not holds() and time.monotonic() < deadline:
            await next_change(self._hand.tabs)
            await self._settle()
        return holds()

    async def _read(self, lost: str = "it left the page") -> None:
        if time.monotonic() > self._deadline:
            raise PartialError(f"its end wasn't reached in {_LIMIT_S // 60} minutes")
        deadline = time.monotonic() + _TURNS_S
        named = self._hand.aimed.get("element", "").partition('"')[2].partition('"')[0]
        options = {"key": self.view.key, "named": named, "turned": len(self._sheets) - 1}
        while time.monotonic() < deadline:
            with suppress(runtime.FrameGoneError):
                if found := await views(self._hand.frame, **options):
                    self.view = found[0]
                    return
            await next_change(self._hand.tabs)
        raise PartialError(lost)
