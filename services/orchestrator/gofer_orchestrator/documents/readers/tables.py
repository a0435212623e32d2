"""From a grid of cells, as people lay them out, to rows keyed by their header."""

import csv
import io
import re
from dataclasses import dataclass
from itertools import islice
from typing import Any

from gofer_common.errors import InvalidError

_SAMPLE_ROWS = 100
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
    keys = _keys([titles[at] for at in used])
    return [dict(zip(keys, row, strict=True)) for row in body]


def _has_content(row: list[Any]) -> bool:
    return row.count("") < len(row)


def _filled(row: list[Any]) -> list[str]:
    return [str(cell) for cell in row if cell != ""]


def _find_header(rows: list[list[Any]]) -> int:
    """The first row that spans the table. What stands above it is a title."""
    sample = list(islice((at for at, row in enumerate(rows) if _has_content(row)), _SAMPLE_ROWS))
    counts = sorted(len(_filled(rows[at])) for at in sample)
    width = counts[len(counts) * 3 // 4]  # not the widest, which may be a faulty row
    double_spaced = not any(at + 1 in sample for at in sample)

    def is_title(at: int) -> bool:
        cells = _filled(rows[at])
        blank_corner = rows[at][0] == "" and len(cells) == width - 1  # as a pivot table has
        if len(cells) >= width or blank_corner:
            return False
        set_apart = at + 1 not in sample and not double_spaced
        is_label = cells[0].endswith(":") or any(map(_sort, cells))
        return len(cells) * 2 <= width or set_apart or is_label

    first, *rest = (at for at in sample if not is_title(at))
    sorts = [_sort(cell) for cell in rows[first]]
    below = [_sort(cell) for cell in rows[rest[0]]] if rest else sorts
    values = [at for at, sort in enumerate(sorts) if sort not in (None, "year")]
    if values and all(sorts[at : at + 1] == below[at : at + 1] for at in values):
        raise InvalidError(
            f"seems to have no header: row {first + 1} holds {str(rows[first][values[0]])[:50]!r}, "
            "which looks like data. Set header_row to the header's row, or to 0 for none"
        )
    return first


def _sort(cell: Any) -> str | None:
    found = _SORTS.fullmatch(str(cell)[:200])
    return found.lastgroup if found else None


def _keys(titles: list[str]) -> list[str]:
    """No column is lost to a blank or repeated title, and none takes another's."""
    keys: dict[str, None] = {}
    written = set(titles)
    for position, title in enumerate(titles, 1):
        key = stem = title or f"column_{position}"
        copy = 1
        while key in keys or (key != title and key in written):
            copy += 1
            key = f"{stem}_{copy}"
        keys[key] = None
    return list(keys)
