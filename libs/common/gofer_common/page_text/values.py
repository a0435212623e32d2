"""Numbers and dates as pages write them. Where text has two readings, both are offered."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import Any

from dateutil import parser
from pydantic import JsonValue

_NUMBER = re.compile(r"\d(?:[\d.,' \u2019]*\d)?")
_MINUS = re.compile(r"^[-\u2212(]|^[^\w\s]?[A-Z]{0,3} ?[-\u2212](?=\W?$)(?<![A-Z]-)")
_CODE = re.compile(r"[A-Z]+-\d+")
_YEAR_FIRST = re.compile(r"\d{4}\D")
_FLAGS = dict.fromkeys(("yes", "true", "checked"), True) | dict.fromkeys(
    ("no", "false", "unchecked"), False
)
_PROBES = (datetime(2004, 1, 1), datetime(2008, 3, 3))


def number(text: str, decimal_mark: str) -> Decimal | None:
    """The one number in `text`, whatever unit stands around it."""
    found = list(_NUMBER.finditer(text))
    if len(found) != 1:
        return None
    before, after = text[: found[0].start()], text[found[0].end() :]
    whole, _, fraction = found[0][0].partition(decimal_mark)
    grouped = re.fullmatch(r"\d+|[1-9]\d{0,2}(\D)(\d{2,3}\1)*\d{3}", whole)
    if not grouped or (fraction and not fraction.isdecimal()) or re.search(r"(?<!\w)[.,]$", before):
        return None
    sign = "-" if _MINUS.search(before) or after == "-" else ""
    return Decimal(f"{sign}{re.sub(r'[^0-9]', '', whole) or 0}.{fraction or 0}")


def moment(text: str, day_first: bool) -> datetime | None:
    """A date with at least a year and a month."""
    year_first = bool(_YEAR_FIRST.match(text))
    if len(text) > 60 or not re.search(r"\d{4}\D|\D\d{4}|\d+([./-])\d+\1\d\d", text):
        return None
    with suppress(ValueError, OverflowError):
        one, other = (
            parser.parse(text, default=probe, dayfirst=day_first and not year_first, ignoretz=True)
            for probe in _PROBES
        )
        parts = re.match(r"(\d\d?)[./-](\d\d?)[./-]\d", text)
        # dateutil swaps day and month when the asked order is impossible.
        swapped = parts and int(parts[1 if day_first else 2]) != one.day
        if (one.year, one.month) == (other.year, other.month) and not swapped:
            return one
    return None


def shape(text: str) -> str:
    """What kind of value this is: a date, a number with its unit, text with digits, or text."""
    if moment(text, True) or moment(text, False):
        return "date"
    if number(text, ".") is not None or number(text, ",") is not None:
        return re.sub(r"(?<![A-Za-z])[-\u2212()]|\s", "", _NUMBER.sub("#", text))
    return "code" if re.search(r"\d", text) else "text" if text else "empty"


def kind(text: str) -> str:
    """Coarser than `shape`: a date, a number, text, or empty."""
    if _CODE.fullmatch(text):  # the commonest, and slow to rule out as a date
        return "text"
    found = shape(text)
    if found in ("date", "empty"):
        return found
    return "number" if re.fullmatch(r"([A-Z]{0,3}[^\w#]?|[A-Z]{3})#\D{0,3}", found) else "text"


def orderings(cells: list[str]) -> list[list[Any]]:
    """Sort keys for a column: one list for each way in which all of its cells can be read."""
    dates = [[moment(cell, day_first) for cell in cells] for day_first in (True, False)]
    if readings := [keys for keys in dates if None not in keys]:
        return readings
    if len({shape(cell) for cell in cells}) > 1:  # 5 MB and 900 KB don't compare
        return []
    numbers = [[number(cell, mark) for cell in cells] for mark in ".,"]
    return [keys for keys in numbers if None not in keys]


def _as_number(decimal_mark: str, text: str) -> JsonValue:
    value = number(text, decimal_mark)
    return None if value is None else int(value) if value == int(value) else float(value)


def _as_date(day_first: bool, text: str) -> JsonValue:
    value = moment(text, day_first)
    return value.date().isoformat() if value else None


def _digits(text: str) -> JsonValue:
    found = _NUMBER.findall(text)
    return found[0] if len(found) == 1 and not _MINUS.search(text.partition(found[0])[0]) else None


def _unit(text: str) -> JsonValue:
    return _NUMBER.sub("", text).strip(" -\u2212()") if len(_NUMBER.findall(text)) == 1 else None


# How an extractor turns what a page shows into a field's value. None: the format doesn't fit.
FORMATS: dict[str, Callable[[str], JsonValue]] = {
    "text": lambda text: text,
    "number": partial(_as_number, "."),
    "number_comma": partial(_as_number, ","),
    "date_day_first": partial(_as_date, True),
    "date_month_first": partial(_as_date, False),
    "digits": _digits,
    "unit": _unit,
    "lower_case": str.lower,
    "flag": lambda text: _FLAGS.get(text.lower()),
}
