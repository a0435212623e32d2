"""A writer for each format. Each imports its library when it is first used."""

import csv
import io
from collections.abc import Callable, Iterator
from datetime import date, datetime
from tempfile import TemporaryDirectory
from typing import IO, Any, Literal

from gofer_common.errors import InvalidError
from gofer_common.spreadsheet_text import defused
from gofer_orchestrator.exports.table import Column, Table, as_text

Format = Literal["csv", "xlsx", "jsonl", "parquet"]

EXCEL_ROWS = 1_048_576
EXCEL_COLUMNS = 16_384
EXCEL_CELL_CHARACTERS = 32_767
_EXCEL_DIGITS = 15
_PARQUET_ROWS = 50_000  # at a time, so that the conversion never holds the GIL for long


def _rows(table: Table) -> Iterator[tuple[Any, ...]]:
    return zip(*(column.values for column in table.columns), strict=True)


def _csv(table: Table, file: IO[bytes]) -> None:
    # Without the byte order mark, Excel doesn't read it as UTF-8.
    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    writer = csv.writer(text, quoting=csv.QUOTE_ALL if _could_split(table) else csv.QUOTE_MINIMAL)
    if table.columns:
        writer.writerow([_csv_cell(column.name) for column in table.columns])
    writer.writerows([_csv_cell(value) for value in row] for row in _rows(table))
    text.detach()


def _could_split(table: Table) -> bool:
    """With one column, no comma shows a reader that `;`, `|` or a tab is not the separator."""
    if len(table.columns) != 1:
        return False
    [column] = table.columns
    return any(mark in as_text(cell) for cell in (column.name, *column.values) for mark in ";|\t")


def _csv_cell(value: Any) -> Any:
    if value is None or type(value) in (int, float):
        return value
    return defused(as_text(value))


def _jsonl(table: Table, file: IO[bytes]) -> None:
    names = [column.name for column in table.columns]
    for row in _rows(table):
        values = (str(value) if isinstance(value, date) else value for value in row)
        file.write(as_text(dict(zip(names, values, strict=True))).encode() + b"\n")


def _xlsx(table: Table, file: IO[bytes]) -> None:
    import xlsxwriter

    if table.row_count >= EXCEL_ROWS or len(table.columns) > EXCEL_COLUMNS:
        raise InvalidError(
            f"The table has {table.row_count:,} rows and {len(table.columns):,} columns, and Excel "
            f"holds {EXCEL_ROWS - 1:,} and {EXCEL_COLUMNS:,}. Choose another format."
        )
    with (
        TemporaryDirectory() as scratch,
        xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch}) as book,
    ):
        # The same rows give the same bytes, so a block that is run again adds no second file.
        book.set_properties({"created": datetime(2000, 1, 1)})
        sheet = _Sheet(book, table)
        for index, column in enumerate(table.columns):
            sheet.write(0, index, column.name)
        for number, row in enumerate(_rows(table), 1):
            for index, value in enumerate(row):
                if value is not None:
                    sheet.write(number, index, value)


class _Sheet:
    def __init__(self, book: Any, table: Table) -> None:
        self._columns = table.columns
        self._cells = book.add_worksheet()
        self._cells.freeze_panes(1, 0)
        self._cells.set_column(0, max(len(table.columns) - 1, 0), 18)
        self._date = book.add_format({"num_format": "yyyy-mm-dd"})
        self._whole = book.add_format({"num_format": "0"})  # or Excel shows 1.23457E+11
        self._text = book.add_format({"quote_prefix": True})  # it stays text when it is edited

    def write(self, row: int, column: int, value: Any) -> None:
        if isinstance(value, bool):
            self._cells.write_boolean(row, column, value)
        elif isinstance(value, float):
            self._cells.write_number(row, column, value)
        elif isinstance(value, int) and abs(value) < 10**_EXCEL_DIGITS:
            self._cells.write_number(row, column, value, self._whole)
        elif isinstance(value, date) and value.year > 1900:
            self._cells.write_datetime(row, column, value, self._date)
        else:
            self._write_text(row, column, as_text(value))

    def _write_text(self, row: int, column: int, text: str) -> None:
        if (length := len(text.encode("utf-16-le")) // 2) > EXCEL_CELL_CHARACTERS:
            raise InvalidError(
                f"Row {row} has {length:,} characters in {self._columns[column].name[:100]}, and a "
                f"cell of Excel holds {EXCEL_CELL_CHARACTERS:,}. Choose another format."
            )
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it as XML
            self._cells.write_rich_string(row, column, text[0], text[1], text[2:], self._text)
        else:
            self._cells.write_string(row, column, text, self._text)


def _parquet(table: Table, file: IO[bytes]) -> None:
    import pyarrow as arrow
    import pyarrow.parquet as parquet

    types = [_arrow_type(column) for column in table.columns]
    schema = arrow.schema([(c.name, kind) for c, kind in zip(table.columns, types, strict=True)])
    with parquet.ParquetWriter(file, schema) as writer:
        for at in range(0, table.row_count, _PARQUET_ROWS):
            arrays = []
            for column, kind in zip(table.columns, types, strict=True):
                values = column.values[at : at + _PARQUET_ROWS]
                if kind == "string":
                    values = [None if value is None else as_text(value) for value in values]
                arrays.append(arrow.array(values, kind))
            writer.write_batch(arrow.record_batch(arrays, schema=schema))


def _arrow_type(column: Column) -> str:
    """The declared type or that of the values, unless it would round one of them."""
    present = {type(value) for value in column.values if value is not None}
    largest = max((abs(value) for value in column.values if type(value) is int), default=0)
    if column.kind == "date":
        return "date32"
    if column.kind == "boolean" or present == {bool}:
        return "bool"
    is_real = (column.kind == "number" or float in present) and present <= {int, float}
    if is_real and largest <= 2**53:
        return "double"
    if (column.kind == "integer" or present == {int}) and largest < 2**63:
        return "int64"
    return "string"


WRITERS: dict[str, Callable[[Table, IO[bytes]], None]] = {
    "csv": _csv,
    "xlsx": _xlsx,
    "jsonl": _jsonl,
    "parquet": _parquet,
}
