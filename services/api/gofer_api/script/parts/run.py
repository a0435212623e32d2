"""One run of the routine: each step's page and effect are checked, and the evidence at the end."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

from playwright.sync_api import Download, Locator
from playwright.sync_api import Error as PlaywrightError
from pydantic import JsonValue

from gofer_api.script.parts.actions import DEBOUNCE_MS, Actions
from gofer_api.script.parts.locating import RowRule, shown_frames
from gofer_api.script.parts.tabs import Mismatch, T, Tabs, require
from gofer_common.page_text.certainty import converted
from gofer_common.page_text.quotes import occurrences
from gofer_common.page_text.writing import written
from gofer_common.places import matches, pattern

_DOWNLOAD_STARTS_S = 20
_COVERED_MS = 1000
_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body)", re.IGNORECASE)
_NEVER_A_WEB_PAGE = (".pdf", ".zip", ".xlsx", ".docx", ".csv", ".png", ".jpg", ".jpeg")


@dataclass(frozen=True)
class Sight:
    url: str
    text: str
    errors: list[str]


@dataclass
class Detour:
    steps: "Callable[[Run], None]"
    page: str
    cue: Callable[[], Locator] | None
    signs_in: bool
    turns_left: int


class Run(Actions):
    def __init__(
        self, tabs: Tabs, start_url: str, inputs: dict[str, str], files: dict[str, Path], out: Path
    ) -> None:
        super().__init__(tabs, start_url, files)
        self.stage = "the start"
        self.saved: list[Path] = []
        self._inputs = inputs
        self._today = datetime.now(UTC).date()
        self._out = out
        self._pages: Sequence[str] = ()  # where it must be now
        self._detours: list[Detour] = []
        self._before: Sight | None = None  # the page before the last commit, or the first step
        self._sending = self._committed = False
        self._files_due = 0
        self._fields: dict[str, str] = {}  # as the page writes them

    def input(self, name: str, *formats: str) -> str:
        """An input, or a day such as `today-7d`, written as the site takes it. See WRITERS."""
        return written(name, list(formats), self._inputs, self._today)

    def naming(self, name: str, *formats: str) -> str:
        text = self.input(name, *formats)
        require(occurrences(text, text), f"the input {name} is empty, so it names no element")
        return text

    def sometimes(
        self,
        steps: "Callable[[Run], None]",
        on: str,
        when: Callable[[], Locator] | None = None,
        signs_in: bool = False,
    ) -> None:
        """A sign-in is taken as soon as it is there, and once. Any other only when in the way."""
        self._detours.append(Detour(steps, on, when, signs_in, 1 if signs_in else 2))

    def onward(self, attempt: Callable[[], T]) -> T:
        """Try a check until it passes on the right page, and take the detours on the way."""

        def either() -> T | Detour:
            if sign_in := self._ready(signs_in=True):
                return sign_in
            try:
                self._require_page(*self._pages)
                return attempt()
            except (Mismatch, PlaywrightError):
                if other := self._ready(signs_in=False):
                    return other
                raise

        while isinstance(found := self.tabs.patiently(either), Detour):
            self._take(found)
        return found

    def find(self, role: str, name: str, **place: Any) -> Locator:
        """Waits for `look_for`."""

        def attempt() -> Locator:
            element = self.look_for(role, name, **place)
            if self._ready(signs_in=False):
                element.click(trial=True, timeout=_COVERED_MS)
            return element

        if isinstance(place.get("row"), RowRule):
            self.tabs.settle(DEBOUNCE_MS)
        return self.onward(attempt)

    def arrive(self, *pages: str) -> None:
        self.stage, self._pages = "the last page", pages
        self.onward(lambda: None)

    @contextmanager
    def step(
        self,
        position: int | str,
        on: str,
        navigates: bool = False,
        sends: bool = False,
        downloads: int = 0,
    ) -> Iterator[None]:
        """`on` is the page's path: `*` is a part with a digit, `{}` any, and `.` the start page."""
        self.stage, self._pages, tabs = f"step {position}", [on], self.tabs
        self.onward(lambda: None)
        self._sending = sends
        if sends or self._before is None:
            tabs.dialogs.clear()
            self._before = tabs.patiently(self._look)
        self._committed |= sends
        self._files_due += downloads
        navigations, sent = tabs.navigations, tabs.sent
        tabs.answer = False
        tabs.problems.clear()

        yield

        self._sending = False
        tabs.settle()
        require(not tabs.problems, "; ".join(tabs.problems.values()))
        if navigates:
            tabs.patiently(lambda: require(tabs.navigations > navigations, "the page stayed"))
        if sends:
            tabs.patiently(lambda: require(tabs.sent > sent, "nothing was sent to the site"))
        if downloads:
            tabs.patiently(
                lambda: require(len(tabs.downloads) >= self._files_due, "no download started"),
                _DOWNLOAD_STARTS_S,
            )
        if navigates or sends:
            tabs.settle()
        require(not tabs.problems, "; ".join(tabs.problems.values()))
        self._save_downloads()

    def read(
        self, name: str, label: str, formats: list[str], like: str, row: RowRule | None = None
    ) -> JsonValue:
        """The value beside a label, or under that heading in a row. See FORMATS and `shape`."""

        def attempt() -> str:
            if row:
                return row.pick(shown_frames(self.page), label)[label]
            found = {text for texts in self.ask_frames("valuesBeside", label) for text in texts}
            require(len(found) == 1, f'{len(found)} different values stand beside "{label}"')
            return str(found.pop())

        self.stage = "the output"
        if not self._fields:
            self.tabs.settle(DEBOUNCE_MS)
        self._fields[name] = self.onward(attempt)
        return converted(label, self._fields[name], formats, like)

    def confirm(
        self,
        quotes: Sequence[str] = (),
        files: Sequence[str] = (),
        url: bool = False,
        fresh: bool = False,
        any_quote: bool = False,
    ) -> None:
        """With `fresh`, a quote (or with `url`, the address) must have come about in this run."""
        self.stage = "the evidence"
        for name, text in self._fields.items():
            quotes = [quote.replace(f"{{{name}}}", text) for quote in quotes]

        def attempt() -> None:
            now = self._look()
            before = self._before or now
            errors = [error for error in now.errors if error not in before.errors]
            require(not (self._committed and errors), f"the page shows an error: {errors}")
            is_new = url and now.url != before.url
            seen = [quote for quote in quotes if any_quote and occurrences(quote, now.text)]
            for quote in () if seen else quotes:
                found, earlier = (occurrences(quote, each.text, True) for each in (now, before))
                require(found, f'"{quote}" is not on the page')
                is_new |= any(found.count(text) > earlier.count(text) for text in found)
            require(is_new or not fresh, "it was on the page already")

        self.onward(attempt)
        self._save_downloads()
        kinds = sorted(path.suffix.lower() for path in self.saved)
        require(kinds == sorted(files), f"it downloaded {kinds or 'nothing'}, not {list(files)}")

    def _look(self) -> Sight:
        return Sight(self.page.url, *self.shown())

    def _require_page(self, *wanted: str) -> None:
        url, start = self.page.url, self.start_url
        fits = any(matches(page, url, start) for page in wanted)
        require(fits, f"the page is {pattern(url, start)}, not {' or '.join(wanted)}")

    def _ready(self, signs_in: bool) -> Detour | None:
        for detour in self._detours:
            with suppress(Mismatch, PlaywrightError):
                if detour.turns_left and detour.signs_in == signs_in:
                    self._require_page(detour.page)
                    if detour.cue:
                        detour.cue()
                    return detour
        return None

    def _take(self, detour: Detour) -> None:
        """What it does is not the effect of the step that it interrupts."""
        tabs, detours = self.tabs, self._detours
        interrupted = self.stage, self._pages, self._sending, tabs.navigations, tabs.sent
        detour.turns_left -= 1
        self._detours = [each for each in detours if detour.signs_in and not each.signs_in]
        detour.steps(self)
        self._detours, tabs.answer = detours, False
        self.stage, self._pages, self._sending, tabs.navigations, tabs.sent = interrupted
        if self._sending:
            self._before = tabs.patiently(self._look)

    def _save_downloads(self) -> None:
        for download in self.tabs.downloads[len(self.saved) :]:
            self.saved.append(self._save(download))
            print(f"Saved {str(self.saved[-1])!r}", file=sys.stderr)

    def _save(self, download: Download) -> Path:
        """A site chose the name, so it may be no path and no hidden file, and replaces nothing."""
        name = Path(
            re.sub(r"[\x00-\x1f\\/]", "_", download.suggested_filename).strip(". ") or "file"
        )
        with download.path().open("rb") as file:
            start = file.read(512)
        kind = name.suffix.lower()
        is_page = kind in _NEVER_A_WEB_PAGE and _WEB_PAGE.match(start)
        require(not is_page, f'"{name}" is a web page; the sign-in may have expired')
        require(start or kind != ".pdf", f'"{name}" is empty')
        stem = name.stem.encode()[:180].decode(errors="ignore")
        names = (f"{stem}{f' ({n})' if n > 1 else ''}{name.suffix[:20]}" for n in count(1))
        path = next(self._out / each for each in names if not (self._out / each).exists())
        download.save_as(path)
        self.files[name.name] = path
        return path
