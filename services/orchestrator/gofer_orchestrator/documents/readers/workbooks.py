"""Excel workbooks, through calamine."""

import datetime
from typing import Any

import python_calamine as calamine

from gofer_common.errors import InvalidError
from gofer_orchestrator.documents.readers import kinds, shown_cells
from gofer_orchestrator.documents.readers.tables import Table, as_text

_EXACT = 1e15  # Excel keeps 15 digits


def read(worksheet: str | None) -> Table:
    """The named sheet, or else the first visible one that has data."""
    book, names = _open(worksheet)
    filled = ((name, rows) for name in names if (rows := _rows(book, name)))
    name, rows = next(filled, ("", []))
    later = names[names.index(name) + 1 :] if rows else []
    is_table = sum(sum(cell != "" for cell in row) > 1 for row in rows[:100]) > 1
    if not is_table and any(_grid(book, other) for other in later):
        raise InvalidError(
            "has several sheets, and the first may be only a cover. Set worksheet to one of: "
            f"{', '.join(names)}"
        )
    notice = f"Read the sheet {name}. Set worksheet to read another: {', '.join(later)}."
    return Table(rows, notice if later else None)


def text(worksheet: str | None) -> str:
    """The named sheet, or else every visible one."""
    book, names = _open(worksheet)
    sheets = ((name, as_text(Table(_rows(book, name)))) for name in names)
    return "\n".join(f"[Sheet {name}]\n{content}" for name, content in sheets if content)


def _open(worksheet: str | None) -> tuple[calamine.CalamineWorkbook, list[str]]:
    try:
        with kinds.SOURCE.open("rb") as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
    except calamine.PasswordError:
        raise InvalidError(kinds.ENCRYPTED) from None
    sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    if worksheet is not None:
        return book, [_named(worksheet, [s.name for s in sheets])]
    return book, [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]


def _rows(book: calamine.CalamineWorkbook, name: str) -> list[list[Any]]:
    rows = [[c.strip() if type(c) is str else _value(c) for c in row] for row in _grid(book, name)]
    for row, column, shown in shown_cells.of_sheet(name):
        if row < len(rows) and column < len(rows[row]):
            rows[row][column] = shown
    return rows


def _grid(book: calamine.CalamineWorkbook, name: str) -> list[list[Any]]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        return sheet.to_python(skip_empty_area=False)
    except calamine.CalamineError as error:
        if "limit exceeded" not in str(error):
            raise
        raise InvalidError(
            f"has a sheet, {name}, too large to read: {error}. Delete cells far outside the table"
        ) from None


def _named(wanted: str, names: list[str]) -> str:
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    by_name = {name.strip().casefold(): name for name in names}
    if found := (by_number | by_name).get(wanted.strip().casefold()):
        return found
    raise InvalidError(f"has no worksheet {wanted[:100]!r}. It has: {', '.join(names)}")


def _value(cell: Any) -> Any:
    if type(cell) is float:
        if not cell.is_integer():
            return float(f"{cell:.15g}")  # 0.1 + 0.2 is 0.3 in a sheet
        if abs(cell) < _EXACT:
            return int(cell)
        return f"{cell:.0f}" if abs(cell) < 2**53 else cell
    if isinstance(cell, datetime.date | datetime.time):
        return cell.isoformat()
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return cell
