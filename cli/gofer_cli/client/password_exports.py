"""The logins in a password manager's CSV export. No message quotes a cell."""

import csv
import re
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from gofer_cli.failure import Invalid
from gofer_common import seeds
from gofer_common.errors import InvalidError
from gofer_common.places import origins_of
from gofer_orchestrator.documents.readers.delimited import as_written

_MAX_MB = 20
_ROWS_ABOVE = 20
_COLUMNS = {  # the managers' headings, in lower case and with letters only
    "name": ("name", "title", "account"),
    "username": ("username", "loginusername", "loginname"),
    "password": ("password", "loginpassword"),
    "urls": ("url", "loginuri", "website", "urls"),
    "totp": ("totp", "logintotp", "otpauth", "otpsecret", "otpurl", "onetimepassword"),
    "archived": ("archived",),
}
_NEXT_URL = re.compile(r"[\r\n]+|,\s*(?=[\w+.-]+://|[\w-]+(?:\.[\w-]+)+(?:[/:,]|$))")
_LASTPASS_NOTE = "http://sn"


@dataclass
class Entry:
    row: int
    name: str = ""
    username: str = ""
    password: str = field(default="", repr=False)
    totp: str = field(default="", repr=False)
    origins: list[str] = field(default_factory=list)
    outcome: str = ""  # empty while it is still to be imported
    reason: str = ""
    credential_id: str | None = None

    def end(self, outcome: str, reason: str = "") -> "Entry":
        self.outcome, self.reason = outcome, reason
        return self


def read(path: Path, encoding: str | None) -> list[Entry]:
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_MB * 1024**2 + 1)
        if len(content) > _MAX_MB * 1024**2:
            raise InvalidError(f"is larger than the limit of {_MAX_MB} MB")
        if content.startswith(b"PK\x03\x04"):
            raise InvalidError("is an archive or a workbook. Give the CSV file of logins")
        return _entries(content, encoding)
    except InvalidError as error:
        raise Invalid(f"{path} {error}.") from None
    except OSError as error:
        raise Invalid(f"{path} can't be read: {error.strerror}.") from None
    except LookupError:
        raise Invalid(f"There is no encoding {encoding}.") from None


def _entries(content: bytes, encoding: str | None) -> list[Entry]:
    separator, number, header = _find_header(content, encoding)
    headings = list(map(_plain, header))
    if any(cell != cell.lstrip() for cell in header):
        raise InvalidError(
            "has spaces after its separators, which could be part of a password. Export it again"
        )
    if twice := next(
        (h for names in _COLUMNS.values() for h in names if headings.count(h) > 1), None
    ):
        raise InvalidError(f"has two columns named {twice}")
    escape = "\\" if {"account", "loginname"} <= set(headings) else None  # as KeePass writes
    entries = []
    try:
        for cells in islice(as_written(content, encoding, separator, escape), number, None):
            number += 1
            if any(map(str.strip, cells)) and cells != header:
                entries.append(_entry(number, headings, cells))
    except csv.Error:
        raise InvalidError(
            f"has a quote in row {number + 1} that is not closed where its cell ends"
        ) from None
    return entries


def _find_header(content: bytes, encoding: str | None) -> tuple[str, int, list[str]]:
    for separator in ",;\t|":
        with suppress(csv.Error):
            rows = islice(as_written(content, encoding, separator), _ROWS_ABOVE)
            for number, cells in enumerate(rows, 1):
                headings = set(map(_plain, cells))
                if all(headings & set(_COLUMNS[needed]) for needed in ("username", "password")):
                    return separator, number, cells
    raise InvalidError(
        "has no header with a username and a password column. Give a password manager's CSV export"
    )


def _entry(row: int, headings: list[str], cells: list[str]) -> Entry:
    # Chrome leaves out an empty note. Any other misfit may have moved a password into the name.
    if any(cells[len(headings) :]) or set(headings[len(cells) :]) - {"note", ""}:
        return Entry(row).end(
            "failed", f"It has {len(cells)} cells, and the header {len(headings)}."
        )
    given = dict(zip(headings, cells, strict=False))
    cell = {key: next(filter(None, map(given.get, names)), "") for key, names in _COLUMNS.items()}
    origins = origins_of(_NEXT_URL.split(cell["urls"]))
    username, totp = cell["username"].strip(), cell["totp"].strip()
    name = cell["name"].strip() or (origins[0].partition("://")[2] if origins else username)
    entry = Entry(row, normalize("NFC", name)[:150], username, cell["password"], totp, origins)
    if not entry.password or origins == [_LASTPASS_NOTE]:
        return entry.end("skipped", "It has no password.")
    if cell["archived"].strip().lower() == "true":
        return entry.end("skipped", "It is archived.")
    if not username:
        return entry.end("failed", "It has no username.")
    if not origins and cell["urls"].strip() not in ("", "http://", "https://"):
        return entry.end("skipped", "Its address is not a website's.")
    try:
        if totp:
            seeds.parse(totp)
    except InvalidError as error:
        return entry.end("failed", str(error))
    return entry


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).lower()
