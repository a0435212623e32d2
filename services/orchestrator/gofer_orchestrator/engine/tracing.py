"""Tracing each value of an output to the text that the run has seen."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import cached_property

from pydantic import JsonValue

from gofer_common.page_text import values

_REF = re.compile(r"\[[a-z]?\d+\] ")
_NUMBER = re.compile(r"\d+(?:[.,'\u2019]\d+| \d{3}\b)*")
_DAY = re.compile(
    r"\d{1,4}[./-]\w{1,3}[./-]\d{2,4}"
    r"|\d\d?\w{0,2}\.? [A-Z]\w{2,8}\.?,? \d{4}"
    r"|[A-Z]\w{2,8}\.? \d\d?\w{0,2},? \d{4}"
)
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d(?=T|$)")
_UNSPACED = "\u0e00-\u0eff\u3040-\u9fff"  # scripts in which each letter counts as a word
_WORD = re.compile(rf"\d+|[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
_MAX_FLAGGED = 100


def untraced(data: JsonValue, seen: list[str]) -> list[str]:
    """The places, such as `rows[2].total`, whose values are in none of these texts."""
    text = _Seen(_REF.sub("", "\n".join(seen)))
    return [place for place, value in _leaves(data, "") if not text.has(value)][:_MAX_FLAGGED]


class _Seen:
    def __init__(self, text: str) -> None:
        self._text = text

    def has(self, value: str | float) -> bool:
        if not isinstance(value, str):
            return abs(Decimal(str(value))) in self._numbers
        if _words(value) in self._words:
            return True
        if day := _ISO_DAY.match(value):
            return day[0] in map(date.isoformat, self._days)
        return bool(re.fullmatch(r"-?\d+(\.\d+)?", value)) and abs(Decimal(value)) in self._numbers

    @cached_property
    def _words(self) -> str:
        return _words(self._text)

    @cached_property
    def _numbers(self) -> set[Decimal | None]:
        found = {part for each in _NUMBER.findall(self._text) for part in (each, *each.split())}
        return {values.number(each, mark) for each in found for mark in ".,"}

    @cached_property
    def _days(self) -> set[date]:
        found = set(_DAY.findall(self._text))
        moments = (values.moment(each, first) for each in found for first in (True, False))
        return {moment.date() for moment in moments if moment}


def _words(text: str) -> str:
    words = _WORD.findall(text.casefold())
    return f" {' '.join(words)} " if words else ""


def _leaves(value: JsonValue, place: str) -> Iterator[tuple[str, str | float]]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _leaves(member, f"{place}.{key}".removeprefix("."))
    elif isinstance(value, list):
        for index, member in enumerate(value):
            yield from _leaves(member, f"{place}[{index}]")
    elif value is not None and not isinstance(value, bool):
        yield place or "(the whole output)", value
