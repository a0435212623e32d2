"""One sheet of a Google spreadsheet."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from gofer_common.errors import GoferError, InvalidError, NotFoundError
from gofer_orchestrator.commits import Sent
from gofer_orchestrator.context import Context
from gofer_orchestrator.google import api, cells
from gofer_orchestrator.http_calls.services import ServiceError

_ADDRESS = re.compile(r"\S*/spreadsheets/(?:u/\d+/)?d/(?!e/)([\w-]+)\S*|([\w-]{20,})", re.A)
_SHORTENED = re.compile(r"\d[.,]?\d*E\+1\d")  # how a narrow format shows a long id


@dataclass(frozen=True)
class Sheet:
    google: api.Google
    spreadsheet_id: str
    id: int
    title: str

    def _values(self, span: str) -> str:
        name = "'" + self.title.replace("'", "''") + "'"
        where = quote(f"{name}!{span}" if span else name, safe="")
        return f"/v4/spreadsheets/{self.spreadsheet_id}/values/{where}"

    async def read(self, span: str) -> list[list[Any]]:
        """Each cell as it is shown, which keeps leading zeros and dates."""
        shown = await self._get(span, "FORMATTED_VALUE")
        if shortened := await asyncio.to_thread(_shortened, shown):
            exact = await self._get(span, "UNFORMATTED_VALUE")
            for row, column in shortened:
                with suppress(IndexError):  # the sheet has changed meanwhile
                    shown[row][column] = str(exact[row][column]).removesuffix(".0")
        return shown

    async def _get(self, span: str, form: str) -> list[list[Any]]:
        found = await self.google.ask("GET", self._values(span), params={"valueRenderOption": form})
        return list(found.get("values", []))

    async def update(self, span: str, rows: list[list[cells.Cell]]) -> None:
        raw = {"valueInputOption": "RAW"}  # so that text stays text
        await self.google.ask("PUT", self._values(span), params=raw, json={"values": rows})

    async def append(self, column: int, rows: list[list[cells.Cell]]) -> Sent:
        """For `commits.once`. Not `values.append`, which guesses the column to start in."""
        data = [{"values": [*[{}] * column, *map(cells.typed, row)]} for row in rows]
        request = {"appendCells": {"sheetId": self.id, "rows": data, "fields": "userEnteredValue"}}
        path = f"/v4/spreadsheets/{self.spreadsheet_id}:batchUpdate"
        await self.google.commit(path, "no row was appended", json={"requests": [request]})
        return Sent(len(rows))


def _shortened(shown: list[list[str]]) -> list[tuple[int, int]]:
    return [
        (row, column)
        for row, texts in enumerate(shown)
        for column, text in enumerate(texts)
        if _SHORTENED.fullmatch(text)
    ]


@asynccontextmanager
async def open_sheet(
    ctx: Context, credential: str, address: str, name: str, create: bool = False
) -> AsyncIterator[Sheet]:
    """The sheet called `name`, or else the one that the address shows, or else the first."""
    if not (found := _ADDRESS.fullmatch(address)):
        raise InvalidError(
            "spreadsheet_url must be the address that the browser shows while the spreadsheet is "
            "open (…/spreadsheets/d/ID/edit), or its id."
        )
    key, gids = found[1] or found[2], re.findall(r"[#?&]gid=(\d+)", address)
    async with api.connect(ctx, credential, api.SHEETS, f"the spreadsheet {key}") as google:
        sheets = await _list(google, key)
        if name and create and not _named(sheets, name):
            sheets = await _add(google, key, name)
        if name:
            chosen = _named(sheets, name)
        elif gids:
            chosen = [sheet for sheet in sheets if str(sheet.id) == gids[-1]]
        else:
            chosen = sheets
        if not chosen:
            wanted = repr(name[:100]) if name else f"with the gid {''.join(gids[-1:])}"
            titles = ", ".join(sheet.title for sheet in sheets)[:500]
            raise NotFoundError(f"The spreadsheet has no sheet {wanted}. It has {titles}.")
        yield chosen[0]


def _named(sheets: list[Sheet], name: str) -> list[Sheet]:
    return [sheet for sheet in sheets if sheet.title.strip().lower() == name.strip().lower()]


async def _list(google: api.Google, key: str) -> list[Sheet]:
    fields = {"fields": "sheets.properties(sheetId,title)"}
    found = await google.ask("GET", f"/v4/spreadsheets/{key}", params=fields)
    listed = [sheet["properties"] for sheet in found.get("sheets", [])]
    return [Sheet(google, key, each.get("sheetId", 0), each["title"]) for each in listed]


async def _add(google: api.Google, key: str, name: str) -> list[Sheet]:
    request = {"requests": [{"addSheet": {"properties": {"title": name}}}]}
    failure: GoferError | None = None
    try:
        await google.ask("POST", f"/v4/spreadsheets/{key}:batchUpdate", json=request)
    except ServiceError as error:  # a parallel item, or an unanswered try, may have added it
        failure = error
    sheets = await _list(google, key)
    if failure and not _named(sheets, name):
        raise failure
    return sheets
