"""Printing text that came from a page, which must stay text: no markup, no terminal escapes."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from operator import attrgetter
from typing import TypeVar

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, to_json, to_jsonable_python
from rich.console import Console
from rich.table import Table
from rich.text import Text

from gofer_cli.failure import notice

# Control characters other than the line feed, and those that reorder what is shown.
_UNSAFE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

_UNLIMITED = 1_000_000

T = TypeVar("T", bound=BaseModel)

results = Console(soft_wrap=True)
progress = Console(soft_wrap=True, stderr=True)


def printable(text: str) -> str:
    """The escapes are JSON's, so JSON keeps its meaning."""
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def line(text: str, style: str = "") -> Text:
    return Text(printable(" ".join(text.split())), style)


def as_json(value: object) -> str:
    try:
        return printable(to_json(value, indent=2).decode())  # the json module indents slowly
    except PydanticSerializationError:  # a file's name that is not UTF-8
        return json.dumps(value, indent=2, default=to_jsonable_python)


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
    # In a pipe a row stays on one line, for grep.
    (results if results.is_terminal else Console(width=_UNLIMITED)).print(table)


def print_list(
    records: Sequence[T], in_json: bool, if_none: str, **columns: Callable[[T], object]
) -> None:
    """What a `list` command prints: whole records as JSON, or a table of these columns."""
    if in_json:
        print(as_json(records))
    elif not records:
        notice(if_none)
    else:
        rows = ([_cell(read(record)) for read in columns.values()] for record in records)
        print_table([name.upper() for name in columns], rows)


def print_records(records: Sequence[BaseModel], fields: Sequence[str], in_json: bool) -> None:
    print_list(records, in_json, "There are none.", **{name: attrgetter(name) for name in fields})


def _cell(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    return local_time(value) if isinstance(value, datetime) else "" if value is None else str(value)
