"""The actions that a step can take."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import Locator, Page

from gofer_api.script.parts.locating import RowRule, frame_named, only_match, shown_frames
from gofer_api.script.parts.page_script import in_page
from gofer_api.script.parts.tabs import Mismatch, NeedsModel, Tabs, require
from gofer_common.page_text.date_layouts import layout_in
from gofer_common.page_text.quotes import occurrences
from gofer_common.page_text.values import number
from gofer_common.places import origin

DEBOUNCE_MS = 600  # a table or a total may be redrawn this long after the last input
_KEY_ALIASES = {"ctrl": "Control", "cmd": "Meta", "esc": "Escape", "return": "Enter"}
_TAKES_KEYS = "el => /^(text|email|tel|url|search|number|textarea)$/.test(el.type)"
_SAVE_SHOWN_PDF = """() => document.contentType === "application/pdf" &&
  Object.assign(document.createElement("a"), {href: location.href, download: ""}).click()"""


class Actions:
    def __init__(self, tabs: Tabs, start_url: str, files: dict[str, Path]) -> None:
        self.tabs = tabs
        self.start_url = start_url
        self.files = files  # given or downloaded, by name

    @property
    def page(self) -> Page:
        return self.tabs.page

    def look_for(
        self,
        role: str,
        name: str,
        *,
        section: str = "",
        near: Sequence[str] = (),
        notice: str = "",
        column: str = "",
        row: RowRule | dict[str, str] | None = None,
        exact: bool = False,
        frames: Sequence[str] = (),
        form: list[str] | None = None,
    ) -> Locator:
        """The one element that fits now. `form` lists the only fields that it may submit."""
        frame = frame_named(self.page, frames)
        cells = row.pick([frame]) if isinstance(row, RowRule) else row
        place = {"section": section, "near": list(near), "column": column, "row": cells}
        return only_match(
            frame, role, name, place | {"notice": notice, "exact": exact, "form": form}
        )

    def click(self, element: Locator, double: bool = False, confirm: bool | str = False) -> None:
        self.tabs.answer = confirm
        element.click(click_count=2 if double else 1)

    def download(self, element: Locator) -> None:
        element.click()
        self.tabs.settle()
        with suppress(PlaywrightError):  # a browser with a window shows a PDF instead of saving it
            self.page.evaluate(_SAVE_SHOWN_PDF)

    def fill(self, element: Locator, text: str) -> None:
        # Masks and suggestions listen for keys. A line break, as a key, could submit the form.
        by_keys = len(text) <= 200 and text.isprintable() and element.evaluate(_TAKES_KEYS)
        element.fill("" if by_keys else text)
        if by_keys:
            element.press_sequentially(text)
        for shown in element.evaluate_all("all => all.map(el => el.value ?? el.innerText)"):
            require(_keeps(shown, text), "the field didn't keep the text")

    def fill_secret(self, element: Locator, text: str) -> None:
        """Only on the step's own page, not in another site's frame."""
        handle = element.element_handle()  # it dies with its document, so the origin can't change
        frame = handle.owner_frame()
        while frame and frame.url.startswith("about:"):
            frame = frame.parent_frame
        place = origin(frame.url) if frame else ""
        listed = [origin(each.strip()) for each in os.environ.get("LOGIN_ORIGINS", "").split(",")]
        require(
            place and place in (origin(self.page.url), *listed),
            f"the password field is in a frame of {place}; to allow that, list it in LOGIN_ORIGINS",
        )
        if len(text) > 1 and handle.get_attribute("maxlength") == "1":  # a box for each digit
            handle.focus()
            self.page.keyboard.type(text)
        else:
            handle.fill(text)

    def set_date(self, element: Locator, day: str) -> None:
        """In a date field, or in one that shows how it wants a date written."""
        if element.get_attribute("type") == "date":
            self.fill(element, day)
            return
        hints = element.evaluate(in_page("hintsOf"))
        if not (layout := layout_in(hints)):
            raise NeedsModel("a script sets no date in a calendar, or in a field with no format")
        self.fill(element, date.fromisoformat(day).strftime(layout))
        element.press("Tab")  # pickers parse the text, and close, on leaving

    def select(self, element: Locator, *options: str) -> None:
        if element.evaluate("el => el.localName") == "select":
            offered = element.evaluate("el => [...el.options].map(o => [o.label, o.value])")
            element.select_option(index=[_option_index(offered, option) for option in options])
            return
        frame = element.element_handle().owner_frame()
        assert frame
        if element.get_attribute("aria-expanded") != "true":
            element.click()
            self.tabs.settle()
        for option in options:
            name = re.compile(rf"^\s*{re.escape(option.strip())}\s*$", re.IGNORECASE)
            choice = frame.get_by_role("option", name=name)
            choice = choice.or_(frame.get_by_role("menuitem", name=name))
            # A searchable dropdown lists an option only once it is typed.
            if not choice.count() and (search := frame.locator("input:focus:read-write")).count():
                self.fill(search, option)
            choice.click()

    def check(self, element: Locator, on: bool = True) -> None:
        if element.is_checked() == on:
            return
        try:
            element.click(trial=True, timeout=500)
        except PlaywrightError:  # sites hide the input, and style something else in its place
            element.evaluate("el => el.click()")
        else:
            element.click()
        self.tabs.patiently(
            lambda: require(
                not element.count() or element.is_checked() == on, "a click didn't change it"
            )
        )

    def uncheck(self, element: Locator) -> None:
        self.check(element, on=False)

    def upload(self, element: Locator, *names: str) -> None:
        for name in names:
            require(name in self.files, f'there is no file "{name}"')
        paths = [self.files[name] for name in names]
        if element.get_attribute("type") == "file":
            element.set_input_files(paths)
        else:
            with self.page.expect_file_chooser() as chooser:
                element.click()
            chooser.value.set_files(paths)

    def press(self, keys: str, element: Locator | None = None) -> None:
        names = [_KEY_ALIASES.get(key.lower(), key) for key in keys.split("+")]
        chord = "+".join(key[0].upper() + key[1:] if len(key) > 1 else key for key in names)
        (element or self.page.keyboard).press(chord)

    def scroll(self, to: str, element: Locator | None = None) -> None:
        (element or self.page.locator(":root")).evaluate(in_page("scrollAround"), to)

    def goto(self, url: str) -> None:
        url = urljoin(self.start_url, url)
        require(origin(url), "only http:// and https:// addresses are opened")
        try:
            self.page.goto(url, wait_until="domcontentloaded", timeout=45_000)
        except PlaywrightError as error:
            if "Download is starting" not in error.message:
                raise

    def switch_tab(self, position: int) -> None:
        self.tabs.switch(self._tab(position))
        self.page.bring_to_front()

    def close_tab(self, position: int) -> None:
        self._tab(position).close()

    def wait(self, text: str = "") -> None:
        """Until the page shows the text, or else changes. The next step is the real check."""
        before, downloads = self.shown()[0], len(self.tabs.downloads)

        def attempt() -> None:
            now = self.shown()[0]
            arrived = occurrences(text, now) if text else now != before
            require(arrived or len(self.tabs.downloads) > downloads, "nothing happened")

        with suppress(Mismatch):
            self.tabs.patiently(attempt)

    def shown(self) -> tuple[str, list[str]]:
        """The page's text, and the errors that it shows."""
        views = self.ask_frames("snapshot")
        text = "\n".join([*self.tabs.dialogs, *(view["text"] for view in views)])
        return text, [error for view in views for error in view["errors"]]

    def ask_frames(self, function: str, argument: object = None) -> list[Any]:
        return [frame.evaluate(in_page(function), argument) for frame in shown_frames(self.page)]

    def _tab(self, position: int) -> Page:
        pages = self.tabs.context.pages
        require(position <= len(pages), f"there is no tab {position}")
        return pages[position - 1]


def _keeps(shown: str, text: str) -> bool:
    """A mask may add or drop separators, but 12.50 must not become 1250."""
    if re.fullmatch(r"-?\d+[.,]\d{1,2}|-\d+", text):
        return Decimal(text.replace(",", ".")) in (number(shown, "."), number(shown, ","))
    return re.sub(r"[\W_]", "", shown).casefold() == re.sub(r"[\W_]", "", text).casefold()


def _option_index(offered: list[list[str]], wanted: str) -> int:
    labels = [" ".join(label.split()) for label, _ in offered]
    for choices, text in (
        (labels, wanted),
        ([label.lower() for label in labels], wanted.lower()),
        ([value for _, value in offered], wanted),
    ):
        if text in choices:
            values = {
                value for each, (_, value) in zip(choices, offered, strict=True) if each == text
            }
            require(len(values) == 1, f'several options are called "{wanted}"')
            return choices.index(text)
    raise Mismatch(f'it has no option "{wanted}"')
