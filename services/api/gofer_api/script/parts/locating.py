"""Finding an element by its role and label, and a table's row by a rule."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal
from uuid import uuid4

from playwright.sync_api import Frame, Locator, Page

from gofer_api.script.parts.page_script import in_page
from gofer_api.script.parts.tabs import Mismatch, require
from gofer_common.page_text.certainty import UndecidedError, extreme

_TYPED = ("text", "email", "tel", "url", "search", "number")
_FIELDS = {
    "textbox": "input:not([type]),textarea,[contenteditable],[role=textbox],[role=searchbox],"
    "[role=spinbutton]," + ",".join(f"input[type={kind}]" for kind in _TYPED),
    "select": "select",
    "combobox": "[role=combobox]",
    "checkbox": "input[type=checkbox],[role=checkbox],[role=menuitemcheckbox]",
    "radio": "input[type=radio],[role=radio],[role=menuitemradio]",
    "switch": "[role=switch]",
    "slider": "input[type=range],[role=slider]",
    "datetime": "input[type=datetime-local]",
} | {k: f"input[type={k}]" for k in ("password", "file", "color", "date", "time", "month", "week")}
# The browser matches the pattern, and its \W would take the letters of most scripts too.
_GAP = r"[\s\x21-\x2f\x3a-\x40\x5b-\x60\x7b-\xbf\u2000-\u2bff\ue000-\uf8ff]"
_FRAME_NAME = """el => el.title || el.name || el.id ||
  (el.getAttribute("src") ?? "").split(/[?#]/)[0].split("/").pop()"""


@dataclass(frozen=True)
class RowRule:
    """The row with the largest or smallest value in a column, among those that match `where`.

    With no column, the only row that matches.
    """

    end: Literal["max", "min", "only"] = "only"
    column: str = ""
    where: dict[str, str] = field(default_factory=dict)
    headers: Sequence[str] = ()

    def pick(self, frames: list[Frame], *also: str) -> dict[str, str]:
        """Its cells by heading."""
        ranked = [] if self.end == "only" else [self.column]
        headings = list(dict.fromkeys([*ranked, *self.where, *self.headers, *also]))
        tables = [t for frame in frames for t in frame.evaluate(in_page("tablesWith"), headings)]
        require(len(tables) == 1, f"{len(tables)} tables have the headings {headings}")
        require(not tables[0]["irregular"], "the table has merged or unloaded rows")
        rows: list[dict[str, str]] = [
            row
            for row in tables[0]["rows"]
            if all(row[name].casefold() == text.casefold() for name, text in self.where.items())
        ]
        if not ranked:
            keys = {tuple(row[name] for name in self.where) for row in tables[0]["rows"]}
            may_recur = tables[0]["paged"] and len(keys) < len(tables[0]["rows"])
            require(len(rows) == 1 and not may_recur, f"{self.where} doesn't single out a row")
            return rows[0]
        cells = [row[self.column] for row in rows]
        try:
            return rows[extreme(self.column, cells, self.end == "max", tables[0]["paged"])]
        except UndecidedError as error:
            raise Mismatch(str(error)) from None


def shown_frames(page: Page) -> list[Frame]:
    # A lazy frame has no address, and no document to ask, until it is scrolled to.
    inner = [frame for frame in page.frames if frame.parent_frame and frame.url]
    return [page.main_frame, *(frame for frame in inner if frame.frame_element().is_visible())]


def frame_named(page: Page, names: Sequence[str]) -> Frame:
    frame = page.main_frame
    for name in names:
        found = [
            child
            for child in shown_frames(page)
            if child.parent_frame is frame
            and " ".join(child.frame_element().evaluate(_FRAME_NAME).split())[:60] == name[:60]
        ]
        require(len(found) == 1, f'{len(found)} frames are named "{name}"')
        frame = found[0]
    return frame


def only_match(frame: Frame, role: str, name: str, place: dict[str, Any]) -> Locator:
    mark = uuid4().hex
    for candidates, unchecked_name in _locators(frame, role, name, in_row=bool(place["row"])):
        checked = name if name and place["exact"] else unchecked_name
        wanted = place | {"name": checked, "isField": role in _FIELDS, "mark": mark}
        found = candidates.evaluate_all(in_page("markOnly"), wanted)
        if found["count"]:
            require(found["count"] == 1, f'{found["count"]} elements match {role} "{name}"')
            require(found["newField"] is None, f'its form has a new field, "{found["newField"]}"')
            return frame.locator(f'[data-routine="{mark}"]')
    raise Mismatch(f'{role} "{name}" isn\'t on the page')


def _locators(
    frame: Frame, role: Any, name: str, in_row: bool
) -> Iterator[tuple[Locator, str | None]]:
    """By role or label. Failing that, all of that kind, with the name for the page to check."""
    if role in _FIELDS:
        kind = frame.locator(_FIELDS[role])
        named = kind.and_(frame.get_by_label(_spellings(name)))
    elif role == "clickable":
        kind = frame.locator("[onclick],[title],[aria-label],img")
        named = frame.get_by_text(_spellings(name))
    else:
        kind = frame.get_by_role(role)
        kind = kind.or_(frame.locator("summary")) if role == "button" else kind
        named = frame.get_by_role(role, name=_spellings(name))
    if name:
        yield named, None
    yield kind, None if in_row and not name else name


def _spellings(name: str) -> re.Pattern[str]:
    """Any case and punctuation, and any count: "Inbox (3)" is the same link as "Inbox (4)"."""
    words = re.findall(r"[^\W_]+", re.sub(r"\s*\(\d+\)$", "", name))
    if not words:
        return re.compile(rf"^\s*{re.escape(name)}\s*$")
    was_clipped = len(name) > 200
    ending = "" if was_clipped else rf"{_GAP}*?(\(\d+\)\s*)?$"
    return re.compile(f"^{_GAP}*{f'{_GAP}+'.join(words)}{ending}", re.IGNORECASE)
