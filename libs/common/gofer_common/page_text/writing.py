"""The ways in which an input is written on a page: the reverse of `values`."""

import re
from collections.abc import Callable, Mapping
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from urllib.parse import quote, quote_plus

from dateutil.relativedelta import relativedelta

from gofer_common.page_text.certainty import UndecidedError
from gofer_common.page_text.values import moment

SLOT = re.compile(r"\$\{([\w.+-]+)\}")
TODAY = re.compile(r"today(?:([-+]\d{1,4})([dm]))?(?:\.(first|last))?")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,17})(?:\.\d{1,9})?")
_STATES = {"true": "on", "yes": "on", "1": "on", "false": "off", "no": "off", "0": "off"}


def day_named(name: str, today: date) -> str | None:
    """`today`, `today-7d`, `today-1m.first`: as an input's value."""
    if not (found := TODAY.fullmatch(name)):
        return None
    shift = int(found[1] or 0)
    day = today + (relativedelta(months=shift) if found[2] == "m" else relativedelta(days=shift))
    return (day + relativedelta(day={"first": 1, "last": 31}.get(found[3]))).isoformat()


def _only_date(text: str) -> datetime | None:
    readings = {moment(text, day_first) for day_first in (True, False)} - {None}
    return readings.pop() if len(readings) == 1 else None


def _write_date(layout: str, text: str) -> str | None:
    day = _only_date(text)
    return day.strftime(layout) if day else None


def _write_number(layout: str, marks: str, text: str) -> str | None:
    """Never rounded: 1.255 has no form with two decimals."""
    if not _PLAIN_NUMBER.fullmatch(text):
        return None
    shown = format(Decimal(text).normalize(), layout)
    exact = Decimal(shown.replace(",", "")) == Decimal(text)
    return shown.translate(str.maketrans(",.", marks)) if exact else None


def _write_word(index: int, text: str) -> str | None:
    """With three words or more, it takes judgement to say where a surname begins."""
    return text.split()[index] if len(text.split()) == 2 else None


Writer = Callable[[str], str | None]


def _dates(*layouts: str) -> dict[str, Writer]:
    return {layout: partial(_write_date, layout) for layout in layouts}


def _numbers(marks: str, **layouts: str) -> dict[str, Writer]:
    return {name: partial(_write_number, layout, marks) for name, layout in layouts.items()}


# The members of a family mean the same, so the first that fits is as good as any.
FAMILIES: list[dict[str, Writer]] = [
    {
        # Having taken 100 says nothing of the site's decimal mark.
        "whole": lambda text: None if re.fullmatch(r"-?\d+[.,]\d+", text) else text,
        "text": lambda text: text,
        "lower": str.lower,
        "upper": str.upper,
        "title": str.title,
        "url": partial(quote, safe=""),
        "query": quote_plus,
    },
    _numbers(",.", point="f", point2=".2f", grouped=",f", grouped2=",.2f"),
    _numbers(".,", comma="f", comma2=".2f", dotted=",f", dotted2=",.2f"),
    _dates("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d"),
    _dates("%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d%m%Y", "%-d/%-m/%Y", "%-d.%-m.%Y", "%d/%m/%y"),
    _dates("%m/%d/%Y", "%m-%d-%Y", "%m%d%Y", "%-m/%-d/%Y", "%m/%d/%y"),
    _dates("%-d %B %Y", "%-d %b %Y", "%d %B %Y", "%d %b %Y", "%d-%b-%Y"),
    _dates("%B %-d, %Y", "%b %-d, %Y", "%B %d, %Y", "%b %d, %Y"),
    _dates("%Y-%m", "%m/%Y", "%m.%Y", "%B %Y", "%b %Y"),
]
# These count only as a whole value: a 3 may stand anywhere.
PARTS: list[dict[str, Writer]] = [
    _dates("%Y", "%y"),
    _dates("%B", "%b", "%m", "%-m"),
    _dates("%d", "%-d"),
    {"first_word": partial(_write_word, 0)},
    {"second_word": partial(_write_word, 1)},
]
WRITERS: dict[str, Writer] = {
    **{name: writer for family in (*FAMILIES, *PARTS) for name, writer in family.items()},
    "flag": lambda text: _STATES.get(text.strip().lower()),
}


def for_address(url: str, uses: dict[str, list[str]]) -> dict[str, list[str]]:
    """A value never changes the address around it."""
    if SLOT.fullmatch(url):
        return uses
    return {name: ["url"] if f in (["whole"], ["text"]) else f for name, f in uses.items()}


def written(name: str, formats: list[str], inputs: Mapping[str, str], today: date) -> str:
    """Every format that fitted when it was learned must agree: 01/01 fits both orders."""
    value = inputs.get(name, day_named(name, today))
    if value is None:
        raise UndecidedError(f"there is no input {name}")
    results = {WRITERS[each](value) if each in WRITERS else None for each in formats}
    text = results.pop() if len(results) == 1 else None
    if text is None:
        raise UndecidedError(f"it isn't known how this value of {name} is written here")
    return text
