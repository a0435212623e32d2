"""One run of the routine: each step's page and effect are checked, and the evidence at the end."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from playwright.sync_api import Download
from pydantic import JsonValue

from gofer_api.script.parts.actions import DEBOUNCE_MS, Actions
from gofer_api.script.parts.locating import RowRule, shown_frames
from gofer_api.script.parts.tabs import Tabs, require
from gofer_common.certainty import converted
from gofer_common.places import pattern
from gofer_common.quotes import occurrences

_DOWNLOAD_STARTS_S = 20
_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body)", re.IGNORECASE)
_NEVER_A_WEB_PAGE = (".pdf", ".zip", ".xlsx", ".docx", ".csv", ".png", ".jpg", ".jpeg")


@dataclass(frozen=True)
class Sight:
    url: str
    text: str
    errors: list[str]


class Run(Actions):
    def __init__(self, tabs: Tabs, start_url: str, files: dict[str, Path], out: Path) -> None:
        super().__init__(tabs, start_url, files)
        self.stage = "the start"
        self.saved: list[Path] = []
        self._out = out
        self._before: Sight | None = None  # the page before the last commit, or the first step
        self._committed = False
        self._files_due = 0
        self._fields: dict[str, str] = {}  # as the page writes them

    @contextmanager
    def step(
        self,
        position: int,
        on: str,
        navigates: bool = False,
        sends: bool = False,
        downloads: int = 0,
    ) -> Iterator[None]:
        """`on` is the page's path, with `*` for each part that holds a digit."""
        self.stage, tabs = f"step {position}", self.tabs
        tabs.patiently(lambda: self._require_page(on))
        if sends or self._before is None:
            tabs.dialogs.clear()
            self._before = tabs.patiently(self._look)
        self._committed |= sends
        self._files_due += downloads
        navigations, sent = tabs.navigations, tabs.sent
        tabs.answer = False
        tabs.problems.clear()

        yield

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
        self._fields[name] = self.tabs.patiently(attempt)
        return converted(label, self._fields[name], formats, like)

    def confirm(
        self,
        on: str,
        quotes: Sequence[str] = (),
        files: Sequence[str] = (),
        url: bool = False,
        fresh: bool = False,
    ) -> None:
        """With `fresh`, a quote (or with `url`, the address) must have come about in this run."""
        self.stage = "the evidence"
        for name, text in self._fields.items():
            quotes = [quote.replace(f"{{{name}}}", text) for quote in quotes]

        def attempt() -> None:
            self._require_page(on)
            now = self._look()
            before = self._before or now
            errors = [error for error in now.errors if error not in before.errors]
            require(not (self._committed and errors), f"the page shows an error: {errors}")
            is_new = url and now.url != before.url
            for quote in quotes:
                found, earlier = (occurrences(quote, each.text, True) for each in (now, before))
                require(found, f'"{quote}" is not on the page')
                is_new |= any(found.count(text) > earlier.count(text) for text in found)
            require(is_new or not fresh, "it was on the page already")

        self.tabs.patiently(attempt)
        self._save_downloads()
        kinds = sorted(path.suffix.lower() for path in self.saved)
        require(kinds == sorted(files), f"it downloaded {kinds or 'nothing'}, not {list(files)}")

    def _look(self) -> Sight:
        return Sight(self.page.url, *self.shown())

    def _require_page(self, wanted: str) -> None:
        here = pattern(self.page.url, self.start_url)
        require(here == wanted, f"the page is {here}, not {wanted}")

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
