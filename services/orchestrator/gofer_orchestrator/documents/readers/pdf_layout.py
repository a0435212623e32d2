"""A page's text in reading order, with a table's cells under one another.

PDFium puts one space between cells, which loses the column of a value beside an empty cell.
"""

import ctypes
import re
from collections.abc import Iterator
from contextlib import closing
from statistics import median
from typing import Any, NamedTuple

import pypdfium2.raw as raw

_LINE = re.compile(r"[^\r\n]+")
_WORD = re.compile(r"\S+")
_HYPHEN = re.compile("[\x02\ufffe]")  # PDFium's mark for one at the end of a line
_GAP = 0.7  # of the line's height: wider than any space
_CELL_CHARS = 30  # longer text is prose, whose columns are read one after the other
_WIDEST = 400


class Cell(NamedTuple):
    left: float
    right: float
    text: str


def text_of(page: Any) -> str:
    with closing(page.get_textpage()) as characters:
        text, count = characters.get_text_range(), characters.count_chars()
        if len(text) != count:  # then positions in the text are not those on the page
            codes = (raw.FPDFText_GetUnicode(characters, index) for index in range(count))
            text = "".join(chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes)
        lines = _rows(_lines(characters.raw, text))
    if all(len(line) == 1 for line in lines):
        text = "\n".join(line[0].text for line in lines)
    else:
        text = "\n".join(_aligned(lines))
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins pairs
    return _HYPHEN.sub("-", text)


def _lines(characters: Any, text: str) -> Iterator[tuple[int | None, list[Cell]]]:
    """Each line's cells, and its height on the page if it is level."""
    box = raw.FS_RECTF()
    measure, into = raw.FPDFText_GetLooseCharBox, ctypes.byref(box)
    for line in _LINE.finditer(text):
        words = [word.span() for word in _WORD.finditer(text, *line.span())]
        if not words:
            continue
        start, end = words[0]
        measure(characters, start, into)
        left, bottom, gap = box.left, box.bottom, (box.top - box.bottom) * _GAP
        cells = []
        for next_start, next_end in words[1:]:
            measure(characters, end - 1, into)
            right = box.right
            measure(characters, next_start, into)
            if box.left - right > gap > 0 and right > left:
                cells.append(Cell(left, right, text[start:end]))
                start, left = next_start, box.left
            end = next_end
        measure(characters, end - 1, into)
        cells.append(Cell(left, box.right, text[start:end]))
        yield (round(bottom) if abs(box.bottom - bottom) < 1 else None), cells


def _rows(lines: Iterator[tuple[int | None, list[Cell]]]) -> list[list[Cell]]:
    """Some programs write a table column by column, or a form's values after its labels."""
    rows: list[list[Cell]] = []
    by_height: dict[int, list[Cell]] = {}
    for height, cells in lines:
        if height is not None and all(len(cell.text) <= _CELL_CHARS for cell in cells):
            row = by_height.get(height)
            if row and all(a.right < b.left or b.right < a.left for a in row for b in cells):
                row[:] = sorted(row + cells)
                continue
            by_height[height] = cells
        rows.append(cells)
    return rows


def _aligned(lines: list[list[Cell]]) -> Iterator[str]:
    cells = [cell for line in lines for cell in line]
    margin = min(cell.left for cell in cells)
    letter = max(1.0, 0.85 * median((cell.right - cell.left) / len(cell.text) for cell in cells))
    for line in lines:
        text = ""
        for cell in line:
            column = min(_WIDEST, round((cell.left - margin) / letter))
            text = (text and f"{text}  ").ljust(column) + cell.text
        yield text
