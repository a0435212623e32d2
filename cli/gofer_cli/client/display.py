"""Printing text that came from a page, which must stay text: no markup, no terminal escapes."""

import json
import re
from collections.abc import Iterable, Sequence
from datetime import datetime

from pydantic import BaseModel
from rich.console import Console
from rich.table import Table
from rich.text import Text

# Control characters other than the line feed, and those that reorder what is shown.
_UNSAFE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

results = Console(soft_wrap=True)
progress = Console(soft_wrap=True, stderr=True)


def printable(text: str) -> str:
    """The escapes are JSON's, so JSON keeps its meaning."""
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def line(text: str, style: str = "") -> Text:
    return Text(printable(" ".join(text.split())), style)


def as_json(value: object) -> str:
    return printable(json.dumps(value, indent=2, ensure_ascii=False))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=None, pad_edge=False)
    for number, heading in enumerate(headings):
        table.add_column(heading, no_wrap=number == 0, overflow="fold")  # the first is an id
    for row in rows:
        table.add_row(*map(line, row))
    results.print(table)


def print_records(records: Sequence[BaseModel], fields: Sequence[str], in_json: bool) -> None:
    if in_json:
        return print(as_json([record.model_dump(mode="json") for record in records]))
    rows = [[getattr(record, name) for name in fields] for record in records]
    shown = [[local_time(v) if isinstance(v, datetime) else str(v) for v in row] for row in rows]
    return print_table([name.upper() for name in fields], shown)
