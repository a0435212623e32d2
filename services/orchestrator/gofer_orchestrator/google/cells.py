"""Between a sheet's cells and the rows that templates work with."""

import json
import re
from dataclasses import dataclass
from typing import Any, Self

from gofer_common.errors import InvalidError
from gofer_orchestrator.columns import distinct_names, index, letters

Cell = str | int | float | bool | None  # None leaves a cell as it is

_RANGE = re.compile(r"([A-Z]{1,3})?([1-9]\d{0,7})?(?::([A-Z]{1,3})?([1-9]\d{0,7})?)?")
_EXACT_BELOW = 10**15  # a spreadsheet keeps 15 digits of a number
_MOST_CHARACTERS = 50_000
_MOST_COLUMNS_BEYOND = 26  # further out, a name such as ID or VAT is a mistaken header


@dataclass(frozen=True)
class Range:
    sheet: str = ""
    cells: str = ""  # such as B2:D, or empty for the whole sheet
    column: int = 0  # the first, from 0
    row: int = 1
    last_column: int | None = None  # None where the range names no end
    last_row: int | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        sheet, _, cells = text.rpartition("!")
        if quoted := re.fullmatch(r"'(.*)'", sheet):
            sheet = quoted[1].replace("''", "'")
        cells = cells.replace("$", "").upper()
        is_half = cells.isalpha() or cells.isdecimal() or cells != cells.strip(":")
        if is_half or not (found := _RANGE.fullmatch(cells)):
            raise InvalidError(f"range must be cells such as A1:D20 or B:C, not {text[:100]!r}.")
        ends = index(found[3]) if found[3] else None, int(found[4]) if found[4] else None
        return cls(sheet, cells, index(found[1] or "A"), int(found[2] or 1), *ends)

    def check_holds(self, grid: list[list[Cell]]) -> None:
        height, width = len(grid), max(map(len, grid))
        is_too_tall = self.last_row is not None and self.row + height - 1 > self.last_row
        is_too_wide = self.last_column is not None and self.column + width - 1 > self.last_column
        if is_too_tall or is_too_wide:
            raise InvalidError(
                f"{height} row(s) of {width} cell(s) don't fit in the range {self.cells}, so "
                "nothing was written. Widen it, or give only its first cell."
            )


def names(header: list[Any], width: int, first: int) -> list[str]:
    """A name for each column. A blank one is its letter, and a repeated one gets a number."""
    written = [str(cell).strip() for cell in header] + [""] * (width - len(header))
    return distinct_names(written, [letters(first + at) for at in range(len(written))])


def table(values: list[list[Any]], has_header: bool, first: int) -> dict[str, Any]:
    """Google leaves out the empty cells at the end of a row, so those are put back."""
    width = max(map(len, values), default=0)
    values = [row + [""] * (width - len(row)) for row in values]
    filled = [row for row in values if any(cell != "" for cell in row)]
    headers = names(filled.pop(0) if has_header and filled else [], width, first)
    rows = [dict(zip(headers, row, strict=True)) for row in filled]
    return {"values": values, "headers": headers, "rows": rows, "row_count": len(rows)}


def as_rows(values: Any) -> list[list[Any]] | list[dict[str, Any]]:
    if isinstance(values, dict):
        return [values]
    if isinstance(values, list):
        for kind in (dict, list):
            if all(isinstance(row, kind) for row in values):
                return values
        if not any(isinstance(row, dict | list) for row in values):
            return [values]
    raise InvalidError("values must be a row, or a list of rows: all lists, or all objects.")


def cell(value: Any) -> Cell:
    if isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and len(value) > _MOST_CHARACTERS:
        raise InvalidError(f"A cell holds at most {_MOST_CHARACTERS:,} characters.")
    if isinstance(value, int) and abs(value) >= _EXACT_BELOW:
        return str(value)
    return "" if value is None else value


def typed(value: Cell) -> dict[str, Any]:
    """As CellData. Text is never read as a formula, a number or a date."""
    if value is None or value == "":
        return {}
    kinds = {str: "stringValue", bool: "boolValue", int: "numberValue", float: "numberValue"}
    kind = next(name for python, name in kinds.items() if isinstance(value, python))
    return {"userEnteredValue": {kind: value}}


def fields_of(rows: list[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(field for row in rows for field in row))


def columns(
    wanted: dict[str, str], header: dict[str, int], first: int, by_letter: bool
) -> dict[str, int]:
    """From each field to its column, which `wanted` names by its header or else its letter."""
    found = {}
    furthest = max(header.values(), default=first) + _MOST_COLUMNS_BEYOND
    for field, name in wanted.items():
        meant = {at for own, at in header.items() if own.lower() == name.strip().lower()}
        if by_letter and re.fullmatch("[A-Z]{1,3}", name) and index(name) <= furthest:
            meant.add(index(name))
        if name.strip() in header:
            found[field] = header[name.strip()]
        elif len(meant) == 1:
            found[field] = meant.pop()
        elif meant:
            raise InvalidError(
                f"{name[:100]!r} may be the column {' or '.join(map(letters, sorted(meant)))}. "
                "Write its header exactly as the sheet does."
            )
        else:
            present = ", ".join(header)[:500] or "none"
            raise InvalidError(
                f"The sheet has no column {name[:100]!r}; it has {present}. "
                "Add it to the header row, or give each field's column in column_mapping."
            )
    if len(set(found.values())) < len(found):
        raise InvalidError("Two fields go to the same column.")
    return found


def laid_out(rows: list[dict[str, Any]], places: dict[str, int], first: int) -> list[list[Cell]]:
    """The cells of each row, from the column `first` on."""
    if missing := sorted(places.keys() - set(fields_of(rows))):
        raise InvalidError(f"column_mapping names {', '.join(missing)[:300]}, which no row has.")
    if min(places.values(), default=first) < first:
        raise InvalidError("A field's column is to the left of range.")
    at = {column: field for field, column in places.items()}
    order = [at.get(column) for column in range(first, max(at, default=first) + 1)]
    return [[cell(row[field]) if field in row else None for field in order] for row in rows]
