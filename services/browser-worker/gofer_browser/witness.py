"""Confirms evidence: is it on the page, and did it appear through the run's own action?"""

import json
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from gofer_browser import runtime
from gofer_browser.files import Files
from gofer_browser.frames import visible_frames
from gofer_browser.tabs import Tabs
from gofer_common.contracts.browser import Sighting, Verified, Verify
from gofer_common.errors import BrowserError
from gofer_common.page_text import quotes

PATIENCE_S = 5
_KEPT = 20


@dataclass(frozen=True)
class Snapshot:
    url: str
    text: str
    errors: list[str]
    files: int
    open_form: bool
    fields: list[list[Any]]  # of the main frame: each one's name and value
    asks_password: bool


class Witness:
    def __init__(self, tabs: Tabs, files: Files) -> None:
        self._tabs = tabs
        self._files = files
        self.first: Snapshot | None = None
        self._latest: Snapshot | None = None
        self._before: dict[str, Snapshot] = {}
        self._dialogs: list[str] = []

    async def before(self, command_id: str) -> None:
        self._dialogs = []
        self._before[command_id] = self._latest = snapshot = await self.snapshot(forget_toasts=True)
        self.first = self.first or snapshot

    def after(self, command_id: str, sent: bool, notes: list[str]) -> None:
        """Only what preceded a commit is asked for again."""
        self._dialogs += notes
        if not sent:
            self._before.pop(command_id, None)
        elif self._latest:  # a field that saves itself had no snapshot of its own
            self._before.setdefault(command_id, self._latest)
        for old in list(self._before)[:-_KEPT]:
            del self._before[old]

    def restart(self) -> None:
        """What earlier work left on the page proves nothing about the next block."""
        self.first, self._dialogs = None, []
        self._files.saved.clear()

    def news(self, command_id: str, now: Snapshot) -> tuple[list[str], list[str]]:
        """The lines and the errors that have appeared since just before the command."""
        before = self._before.get(command_id) or now
        lines = Counter(now.text.splitlines()) - Counter(before.text.splitlines())
        return list(lines), [e for e in dict.fromkeys(now.errors) if e not in before.errors]

    async def snapshot(self, forget_toasts: bool = False) -> Snapshot:
        texts, errors, open_form = list(self._dialogs), [], False
        passwords = 0
        page = self._tabs.current
        fields: list[list[Any]] = []
        for seen in await visible_frames(page):
            with suppress(runtime.FrameGoneError, *([BrowserError] if seen.path else [])):
                limit = {"limit_s": 5} if seen.path else {}
                view = await runtime.call(seen.frame, "snapshot", forget_toasts, **limit)
                texts.append(view["text"])
                errors += view["errors"]
                open_form |= view["openForm"]
                passwords += view["passwords"]
                fields = fields if seen.path else json.loads(view["fields"])
        text, files = "\n".join(texts), len(self._files.saved)
        # Two or more are for choosing a new one.
        return Snapshot(page.url, text, errors, files, open_form, fields, passwords == 1)

    async def verify(self, request: Verify) -> Verified:
        deadline = time.monotonic() + PATIENCE_S * request.patient
        while True:
            await self._files.finish()
            verified = self._compare(request, await self.snapshot())
            seen = (any if request.any_one else all)(s.text for s in verified.sightings)
            if seen or time.monotonic() >= deadline:
                return verified
            with suppress(runtime.FrameGoneError):
                await runtime.call(self._tabs.current.main_frame, "nextChange", 250)
            await self._tabs.settle()

    def _compare(self, request: Verify, now: Snapshot) -> Verified:
        # With no record of the page before, nothing can be shown to be new.
        before = (self._before.get(request.since) if request.since else self.first) or now
        sightings = []
        for quote in request.quotes:
            found, earlier = (
                quotes.occurrences(quote, each.text, request.whole_lines) for each in (now, before)
            )
            new = [text for text in found if found.count(text) > earlier.count(text)]
            sighting = Sighting(text=None, fresh=bool(new))
            if found:
                # A short quote may stand in an old line too: look among the new ones first.
                added = "\n".join(
                    Counter(now.text.splitlines()) - Counter(before.text.splitlines())
                )
                best = (new or found)[0]
                sighting.text = " ".join(best.split())
                sighting.lines = quotes.lines_around(best, added if best in added else now.text)[
                    :10
                ]
            sightings.append(sighting)
        return Verified(
            url=now.url,
            url_is_fresh=now.url != before.url,
            sightings=sightings,
            files={f.name: index >= before.files for index, f in enumerate(self._files.saved)},
            errors=[error for error in dict.fromkeys(now.errors) if error not in before.errors],
            open_form=now.open_form,
            asks_password=now.asks_password,
        )
