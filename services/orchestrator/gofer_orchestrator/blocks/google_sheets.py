import asyncio
from contextlib import AbstractAsyncContextManager
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from gofer_common.contracts.agent import BlockResult
from gofer_common.errors import InvalidError
from gofer_orchestrator import commits
from gofer_orchestrator.blocks.base import Block, Json, OptionalText, Text, completed
from gofer_orchestrator.columns import letters
from gofer_orchestrator.context import Context
from gofer_orchestrator.google import cells, sheets
from gofer_orchestrator.templates import json_text


class SheetBlock(Block):
    spreadsheet_url: Text = Field(min_length=1)
    """The spreadsheet's address, or its id."""
    sheet_name: OptionalText = None
    """Unset, the sheet in `range`, or that of the address's `gid`, or the first."""
    range: OptionalText = None
    """Cells such as `A1:D20` or `B:C`. Unset, the whole sheet."""
    credential_id: Text = Field(min_length=1)
    """A secret credential that holds a Google key: its id, or a credential parameter."""

    async def span(self, ctx: Context) -> cells.Range:
        return cells.Range.parse((await ctx.variables.render(self.range or "")).strip())

    async def sheet(
        self, ctx: Context, span: cells.Range, create: bool = False
    ) -> AbstractAsyncContextManager[sheets.Sheet]:
        address = await ctx.variables.render(ctx.variables.by_key(self.spreadsheet_url))
        name = await ctx.variables.render(self.sheet_name or "")
        if self.sheet_name and not name.strip():
            raise InvalidError("sheet_name is blank.")
        if name and span.sheet and name.lower() != span.sheet.lower():
            raise InvalidError("sheet_name and range name different sheets.")
        name = name or span.sheet
        return sheets.open_sheet(ctx, self.credential_id, address.strip(), name, create)


class GoogleSheetsRead(SheetBlock):
    """Google Sheets Read: the output has `rows` as objects, and `values` as lists.

    See [Google Sheets](sheets.md).
    """

    block_type: Literal["google_sheets_read"] = "google_sheets_read"
    has_header_row: bool = True
    """The first row names the columns. Otherwise their letters do."""

    async def run(self, ctx: Context) -> BlockResult:
        span = await self.span(ctx)
        async with await self.sheet(ctx, span) as sheet:
            values = await sheet.read(span.cells)
        table = await asyncio.to_thread(cells.table, values, self.has_header_row, span.column)
        return completed(_about(sheet) | table)


class GoogleSheetsWrite(SheetBlock):
    """Google Sheets Write: appends rows, exactly once, or updates a range. Text stays text.

    See [Google Sheets](sheets.md).
    """

    block_type: Literal["google_sheets_write"] = "google_sheets_write"
    values: Json = Field(...)
    """A row or a list of rows. A row is a list of cells, or an object."""
    write_mode: Literal["append", "update"] = "append"
    """Add rows below the sheet's last, or replace the cells from the start of `range` on."""
    column_mapping: dict[str, Text] = {}
    """The fields to write, each with its column's header or letter. Unset, all, by header."""
    create_sheet_if_missing: bool = False
    """Add the sheet if the spreadsheet has none of that name."""

    @model_validator(mode="after")
    def _updates_say_where(self) -> Self:
        if self.write_mode == "update" and not self.range:
            raise ValueError("An update needs a range, such as A2")
        return self

    async def run(self, ctx: Context) -> BlockResult:
        values = await ctx.variables.render_json(self.values)
        if isinstance(values, str) and values.lstrip().startswith(("[", "{")):
            values = json_text.parse(values)
        rows, span = cells.as_rows(values), await self.span(ctx)
        if self.write_mode == "update" and not span.cells:
            raise InvalidError("An update needs a range, such as A2.")
        async with await self.sheet(ctx, span, self.create_sheet_if_missing) as sheet:
            grid = await self._grid(ctx, sheet, span, rows) if rows else []
            if grid and self.write_mode == "update":
                span.check_holds(grid)
                await sheet.update(span.cells, grid)
            elif grid:
                summary = f"Append {len(grid)} row(s) to the sheet {sheet.title}"
                await commits.once(ctx, "sheets", summary, lambda: sheet.append(span.column, grid))
        return completed(_about(sheet) | {"write_mode": self.write_mode, "rows_written": len(grid)})

    async def _grid(
        self, ctx: Context, sheet: sheets.Sheet, span: cells.Range, rows: list[Any]
    ) -> list[list[cells.Cell]]:
        if isinstance(rows[0], list):
            if self.column_mapping:
                raise InvalidError("column_mapping needs rows that are objects.")
            return await asyncio.to_thread(lambda: [list(map(cells.cell, row)) for row in rows])
        mapping = {k: await ctx.variables.render(v) for k, v in self.column_mapping.items()}
        fields = cells.fields_of(rows)
        appends = self.write_mode == "append"
        at = span.row if appends else 1
        header = next(iter(await sheet.read(f"{at}:{at}")), [])[span.column :]
        if appends and not (header or mapping or await sheet.read("")):
            header = list(fields)  # an update, so that parallel items write it only once
            await sheet.update(f"{letters(span.column)}{at}", [header])
        named = zip(cells.names(header, len(header), span.column), header, strict=True)
        known = {name: span.column + n for n, (name, own) in enumerate(named) if own.strip()}
        wanted = mapping or {field: field for field in fields}
        places = cells.columns(wanted, known, span.column, bool(mapping))
        return await asyncio.to_thread(cells.laid_out, rows, places, span.column)


def _about(sheet: sheets.Sheet) -> dict[str, Any]:
    return {"spreadsheet_id": sheet.spreadsheet_id, "sheet_name": sheet.title}
