"""From a grid of cells, as people lay them out, to rows keyed by their header."""

import csv
import io
import re
from dataclasses import dataclass
from itertools import islice
from typing import Any

from gofer_common.errors import InvalidError
from gofer_orchestrator.columns import distinct_names

_SAMPLE_ROWS = 100
_PREAMBLE_ROWS = 15
_SORTS = re.compile(
    r"(?P<year>(19|20)\d\d)|(?P<date>\d{1,4}([-/.])\d\d?\4\d{1,4}([ T].*)?)"
    r"|(?P<number>[-+($€£]*\d[\d.,]*[%)]?)|(?P<address>\S+@\S+\.\w+|https?://\S+)"
)


@dataclass
class Table:
    rows: list[list[Any]]  # from row 1, empty ones included; text is trimmed, and may be ""
    notice: str | None = None


def as_text(table: Table) -> str:
    """For a model, which also reads the title and whatever else surrounds the table."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(r for r in table.rows if _has_content(r))
    return text.getvalue()


def records(table: Table, header_row: int | None) -> list[dict[str, Any]]:
    """`header_row` counts from 1, and 0 says that there is none."""
    rows = table.rows
    if not any(map(_has_content, rows)):
        return []
    if header_row is None:
        header_row = _find_header(rows) + 1
    elif header_row and not (header_row <= len(rows) and _has_content(rows[header_row - 1])):
        raise InvalidError(f"has nothing in row {header_row}, which header_row names")
    header = rows[header_row - 1] if header_row else [""] * max(map(len, rows))
    width, body = len(header), []
    for number, row in enumerate(islice(rows, header_row, None), header_row + 1):
        if len(row) != width:
            if _has_content(row[width:]):
                raise InvalidError(
                    f"has {len(row)} cells in row {number}, but {width} in its header (row "
                    f"{header_row}). Put quotes around a value that holds the separator, or set "
                    "header_row"
                )
            row = (row + [""] * width)[:width]
        if _has_content(row) and (row != header or width == 1):  # printed reports repeat it
            body.append(row)
    titles = [" ".join(str(cell).split()) for cell in header]
    used = [at for at in range(width) if titles[at] or any(row[at] != "" for row in body)]
    if len(used) < width:
        body = [[row[at] for at in used] for row in body]
    keys = distinct_names(
        [titles[at] for at in used], [f"column_{n + 1}" for n in range(len(used))]
    )
    return [dict(zip(keys, row, strict=True)) for row in body]


def _has_content(row: list[Any]) -> bool:
    return row.count("") < len(row)


def _filled(row: list[Any]) -> list[str]:
    return [str(cell) for cell in row if cell != ""]


def _find_header(rows: list[list[Any]]) -> int:
    """The first row that spans the table, unless another could be the header just as well."""
    places = list(islice((at for at, row in enumerate(rows) if _has_content(row)), _SAMPLE_ROWS))
    sample = [rows[at] for at in places]
    gaps = [n for n in range(1, len(places)) if places[n] > places[n - 1] + 1]
    if len(gaps) == len(places) - 1 > 1:  # double spaced
        gaps = []

    def undecided(one: int, other: int) -> InvalidError:
        return InvalidError(
            f"could have its header in row {places[one] + 1} ({_filled(sample[one])[0][:50]!r}) "
            f"or in row {places[other] + 1} ({_filled(sample[other])[0][:50]!r}). "
            "Set header_row to the header's row, or to 0 for none"
        )

    first = _first_spanning(sample)
    is_header, is_data = _heads(sample[first:]), _data_cell(sample[first:]) is not None
    # Nobody names just one of three or more columns, so a lone cell above them is a title.
    is_wide = len(_filled(sample[first])) > 2 and not is_data
    rivals = [
        n
        for n in range(first)
        if not _is_title(sample[n], any(n < gap <= first for gap in gaps), is_header)
        and not (is_wide and len(_filled(sample[n])) == 1)
    ]
    if rivals:
        rival, named = rivals[0], len(_filled(sample[rivals[0]]))
        names_most = named > 2 and named * 2 > len(_filled(sample[first]))
        fits = named > 1 and not _is_label(sample[rival]) and (is_data or names_most)
        if len(rivals) > 1 or is_header or not fits:
            raise undecided(rival, first)
        first = rival
    if (value := _data_cell(sample[first:])) is not None:
        raise InvalidError(
            f"seems to have no header: row {places[first] + 1} holds {value[:50]!r}, "
            "which looks like data. Set header_row to the header's row, or to 0 for none"
        )
    for gap in gaps:  # what came before it may be a preamble as wide as the table
        is_near = first < gap <= first + _PREAMBLE_ROWS and sample[gap] != sample[first]
        is_as_wide = len(_filled(sample[gap])) >= len(_filled(sample[first]))
        if is_near and is_as_wide and _heads(sample[gap:]):
            raise undecided(first, gap)
    return places[first]


def _first_spanning(sample: list[list[Any]]) -> int:
    counts = [len(_filled(row)) for row in sample]
    usual = sorted(counts)[len(counts) * 3 // 4]  # not the widest, which may be a faulty row
    for n, row in enumerate(sample):
        # Sparse records are narrower than their header, which follows its titles closely.
        width = max(usual, *counts[n : n + (4 if counts[n] == 1 else 2)])
        blank_corner = row[0] == "" and counts[n] == width - 1  # as a pivot table has
        if (counts[n] >= width or blank_corner) and not _is_label(row):
            return n
    raise InvalidError("seems to have no header. Set header_row to its row, or to 0 for none")


def _is_label(row: list[Any]) -> bool:
    """Such as `Account:,12345`."""
    cells = _filled(row)
    return len(cells) > 1 and cells[0].endswith(":") and not cells[1].endswith(":")


def _is_title(row: list[Any], set_apart: bool, above_header: bool) -> bool:
    cells = _filled(row)
    if len(cells) == 1 or _is_label(row) or (len(cells) == 2 and _sort(cells[1]) == "date"):
        return set_apart or above_header
    return set_apart and above_header


def _heads(rows: list[list[Any]]) -> bool:
    """Whether the first row stands out from the rest, as only a header does."""
    head, *body = rows
    if _data_cell(rows) is not None:
        return False
    unused = 0
    years = sum(_sort(cell) == "year" for cell in head)
    for at, cell in enumerate(head):
        below = {_sort(row[at]) for row in body if at < len(row) and row[at] != ""}
        sort = _sort(cell)
        if cell == "" or sort == "number" or (sort == "year" and years < 2):
            continue
        if below and not below & {None, sort}:
            return True
        unused += not below
    return unused > 1 and len(body) > 2


def _data_cell(rows: list[list[Any]]) -> str | None:
    """A number, date or address in the first row, if the next row has the like under each."""
    sorts = [_sort(cell) for cell in rows[0]]
    below = [_sort(cell) for cell in rows[1]] if len(rows) > 1 else sorts
    values = [at for at, sort in enumerate(sorts) if sort not in (None, "year")]
    if values and all(sorts[at : at + 1] == below[at : at + 1] for at in values):
        return str(rows[0][values[0]])
    return None


def _sort(cell: Any) -> str | None:
    found = _SORTS.fullmatch(str(cell)[:200])
    return found.lastgroup if found else None
