"""Reading a table to its end, and making items of its rows."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import JsonValue

from gofer_api.script.parts.actions import DEBOUNCE_MS
from gofer_api.script.parts.locating import shown_frames
from gofer_api.script.parts.page_script import in_page
from gofer_api.script.parts.run import Run
from gofer_api.script.parts.tabs import require
from gofer_common.contracts.actions import Collect
from gofer_common.contracts.listing import Column, Listing
from gofer_common.contracts.routine import Condition, ItemField, ListReading, Test
from gofer_common.page_text.lists import replay

_MOST_ROWS = 20_000


def read_table(
    run: Run, headings: list[str], title: str = "", limit: int | None = None, one_page: bool = False
) -> Listing:
    """All its rows, over all its pages, or it stops."""

    def look(unlike: object = None) -> dict[str, Any]:
        found = [
            table | {"frame": frame}
            for frame in shown_frames(run.page)
            for table in frame.evaluate(in_page("listsWith"), [headings, title])
        ]
        require(len(found) == 1, f"{len(found)} tables have the headings {headings}")
        require(not found[0]["irregular"], "the table has merged or unloaded rows")
        require(not found[0]["busy"], "the table is still loading")
        require(found[0]["rows"] != unlike, "its next page brought nothing new")
        return dict(found[0])

    run.tabs.settle(DEBOUNCE_MS)
    view = run.onward(look)
    sheets: list[list[list[str]]] = []
    require(one_page or not view["earlier"], "the table isn't on its first page")
    while True:
        shown = view["rows"]
        rows = [row for sheet in (*sheets, shown) for row in sheet]
        require(len(rows) <= _MOST_ROWS, f"the table has more than {_MOST_ROWS:,} rows")
        if capped := bool(limit and len(rows) > limit):
            break
        view["frame"].locator("[data-routine-end]").last.scroll_into_view_if_needed()
        run.tabs.settle(DEBOUNCE_MS)
        view = run.tabs.patiently(look)
        if view["rows"] != shown:  # its end loaded more
            require(view["rows"][: len(shown)] == shown, "the table changed while it was read")
            continue
        if one_page or len(rows) == view["total"] or not view["next"]:
            break
        view["frame"].locator("[data-routine-next]").click()
        run.tabs.settle()
        view = run.tabs.patiently(lambda: look(shown))  # noqa: B023  # it is called at once
        require(view["rows"] not in sheets, "its next page led to rows that it had shown before")
        if view["rows"][: len(shown)] != shown:
            sheets.append(shown)
    if not (one_page or capped or len(rows) == view["total"]):
        require(view["total"] is None, f"the page says that it has {view['total']} rows")
        require(not view["doubt"], f'"{view["doubt"]}" may lead to more of the table, or elsewhere')
    columns = [Column(name=heading, kind="") for heading in headings]
    return Listing(
        columns=columns, rows=rows[:limit], source=Collect(), partial=None, capped=capped
    )


def item_field(
    keys: list[str],
    heading: str,
    formats: list[str],
    like: list[str],
    blank: Literal[""] | None = None,
) -> ItemField:
    """`blank` is what an empty cell gives. See FORMATS and `shape`."""
    column = Column(name=heading, kind="")
    return ItemField(path=keys, column=column, formats=formats, shapes=like, blank=blank)


def items_of(
    table: Listing, *fields: ItemField, where: Sequence[tuple[str, Test, str]] = (), limit: str = ""
) -> list[JsonValue]:
    tests = [Condition(column=Column(name=n, kind=""), test=t, value=v) for n, t, v in where]
    reading = ListReading(
        path=[], source=table.source, fields=list(fields), where=tests, limit=limit or None
    )
    return replay(table, reading)
