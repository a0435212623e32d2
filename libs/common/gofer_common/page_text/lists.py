"""Building a list in the output from gathered rows: live and on replay, by the same code."""

import operator
import re
from collections.abc import Callable, Iterator
from typing import Any

from pydantic import JsonValue

from gofer_common.contracts.listing import Column, Listing
from gofer_common.contracts.routine import Condition, ItemField, ListReading
from gofer_common.page_text.certainty import UndecidedError
from gofer_common.page_text.values import FORMATS, kind, shape

Keys = list[str]
Rows = list[list[str]]

_NO_VALUE = re.compile(r"[-\u2013\u2014]*|n/?a", re.I)
_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
_OF_TEXT = {"text", "lower_case", "flag"}


def leaves(data: JsonValue, path: Keys | None = None) -> Iterator[tuple[Keys, JsonValue]]:
    """All that isn't an object with fields, by its keys."""
    if isinstance(data, dict) and data and "$each" not in data:
        for key, member in data.items():
            yield from leaves(member, [*(path or []), key])
    else:
        yield path or [], data


def assemble(parts: list[tuple[Keys, JsonValue]]) -> JsonValue:
    """The reverse of `leaves`."""
    whole: dict[str, Any] = {}
    for path, value in parts:
        *outer, last = ["", *path]
        holder = whole
        for key in outer:
            holder = holder.setdefault(key, {})
        holder[last] = value
    return whole.get("")


def formats_giving(text: str, value: JsonValue) -> list[str]:
    results = {name: convert(text) for name, convert in FORMATS.items()}
    found = [
        name
        for name, result in results.items()
        if value is not None and result == value and (name == "flag") == isinstance(value, bool)
    ]
    return ["text"] if "text" in found else found


def named(listing: Listing, name: str) -> int:
    for place, column in enumerate(listing.columns):
        if column.name.casefold() == name.strip().casefold():
            return place
    names = ", ".join(f'"{column.name}"' for column in listing.columns)
    raise UndecidedError(f'the list has no column "{name}"; it has {names}')


def field_of(
    path: Keys, column: Column, examples: list[tuple[str, JsonValue]], cells: list[str]
) -> ItemField | None:
    """The field that gives each example's value from its cell, if there is one."""
    filled = [(text, value) for text, value in examples if value not in (None, "")]
    blanks = [(text, value) for text, value in examples if value in (None, "")]
    formats = [each for each in FORMATS if filled or each == "text"]
    for text, value in filled:
        giving = formats_giving(text, value)
        formats = [name for name in formats if name in giving]
    if not formats or not all(_is_blank(text, formats) for text, _ in blanks):
        return None
    # Only an example says what a unit means: 1.2k is not 1.2.
    vouched = {text for text, _ in filled} | {text for text in cells if _is_blank(text, formats)}
    shapes = {_shape(text, formats) for text in (set(cells) if _is_text(formats) else vouched)}
    blank = any(value == "" for _, value in blanks)
    return ItemField(
        path=path,
        column=column,
        formats=formats,
        shapes=sorted(shapes),
        blank="" if blank else None,
    )


def kept_rows(listing: Listing, reading: ListReading, place_of: Callable[[Column], int]) -> Rows:
    rows = listing.rows
    for condition in reading.where:
        place = place_of(condition.column)
        known = [f.formats for f in reading.fields if f.column == condition.column]
        passing = _passing(condition, {row[place] for row in listing.rows}, known)
        rows = [row for row in rows if row[place] in passing]
    if reading.limit is not None and not reading.limit.isdecimal():
        raise UndecidedError(f'"{reading.limit}" is no number of items')
    return rows[: int(reading.limit)] if reading.limit else rows


def build(
    rows: Rows, fields: list[ItemField], place_of: Callable[[Column], int]
) -> list[JsonValue]:
    places = [place_of(field.column) for field in fields]
    read = [_values(f, {row[p] for row in rows}) for f, p in zip(fields, places, strict=True)]
    parts = list(zip(fields, places, read, strict=True))
    return [assemble([(f.path, of[row[p]]) for f, p, of in parts]) for row in rows]


def shortfall(listing: Listing, reading: ListReading, count: int) -> str | None:
    """Why so many items are not all that were wanted."""
    if reading.limit and count == int(reading.limit) and listing.capped:
        return None
    if listing.capped and (reading.limit or reading.where):
        return f"only its first {len(listing.rows)} items were read"
    return listing.partial


def replay(listing: Listing, reading: ListReading) -> list[JsonValue]:
    """Raises UndecidedError at anything that differs from what was learned."""

    def place_of(column: Column) -> int:
        return _find(listing, column)

    rows = kept_rows(listing, reading, place_of)
    if reason := shortfall(listing, reading, len(rows)):
        raise UndecidedError(f"the list isn't whole: {reason}")
    # An empty list may be one that hasn't loaded, or whose words have changed.
    if not rows:
        raise UndecidedError("no item of the list fits")
    for each in (condition for condition in reading.where if condition.test == "not"):
        place = place_of(each.column)
        if not any(row[place].casefold() == each.value.casefold() for row in listing.rows):
            raise UndecidedError(f'no item has "{each.value}" any more')
    items = build(rows, reading.fields, place_of)
    for field in reading.fields:
        place = place_of(field.column)
        for text in {row[place] for row in rows} if _is_text(field.formats) else ():
            _check_shape(field, text)
    return items


def _find(listing: Listing, learned: Column) -> int:
    """By its heading or label. With neither, all its marks that remain must point to one."""
    if not learned.kind:
        return named(listing, learned.name)
    found = [
        place
        for place, column in enumerate(listing.columns)
        if column.kind == learned.kind and {*column.marks} & {*learned.marks}
    ]
    if len(found) != 1:
        raise UndecidedError(f'nothing says for sure which part of an item is its "{learned.name}"')
    return found[0]


def _is_text(formats: list[str]) -> bool:
    return {*formats} <= _OF_TEXT


def _is_blank(text: str, formats: list[str]) -> bool:
    return not text if "text" in formats else bool(_NO_VALUE.fullmatch(text))


def _shape(text: str, formats: list[str]) -> str:
    if _is_blank(text, formats):
        return "empty"
    if not _is_text(formats):
        return shape(text)
    return kind(text)


def _check_shape(field: ItemField, text: str) -> None:
    if _shape(text, field.formats) not in field.shapes:
        raise UndecidedError(f'"{field.column.name}" shows "{text[:80]}", a new kind of value')


def _values(field: ItemField, cells: set[str]) -> dict[str, JsonValue]:
    """Every format that fits the whole column must agree."""
    filled = sorted(text for text in cells if not _is_blank(text, field.formats))
    for text in () if _is_text(field.formats) else sorted(cells):
        _check_shape(field, text)
    readings = [[FORMATS[name](text) for text in filled] for name in field.formats]
    fitting = [each for each in readings if None not in each]
    shows = f'"{field.column.name}" shows'
    if not fitting:
        raise UndecidedError(f'{shows} "{filled[readings[0].index(None)][:80]}", in another format')
    for text, first, *others in zip(filled, *fitting, strict=True):
        if any(other != first for other in others):
            raise UndecidedError(f'{shows} "{text}", which reads in two ways')
    return dict.fromkeys(cells, field.blank) | dict(zip(filled, fitting[0], strict=True))


def _passing(condition: Condition, cells: set[str], known: list[list[str]]) -> set[str]:
    wanted, name = condition.value.casefold(), condition.column.name
    if condition.test == "has":
        return {text for text in cells if wanted in text.casefold()}
    if condition.test not in _ORDERS:
        return {text for text in cells if (text.casefold() == wanted) == (condition.test == "is")}
    is_day = re.fullmatch(r"\d{4}-\d\d-\d\d", wanted)
    if not (is_day or re.fullmatch(r"-?\d+(\.\d+)?", wanted)):
        raise UndecidedError(f'"{name}" is compared with "{wanted}", not a number or YYYY-MM-DD')
    formats = ["date_day_first", "date_month_first"] if is_day else ["number", "number_comma"]
    formats = [each for each in formats if any(each in some for some in known)] or formats
    filled = [text for text in cells if not _NO_VALUE.fullmatch(text)]
    readings = [{text: FORMATS[each](text) for text in filled} for each in formats]
    holds, bound = _ORDERS[condition.test], wanted if is_day else float(wanted)
    results = {
        frozenset(text for text, value in reading.items() if holds(value, bound))
        for reading in readings
        if None not in reading.values()
    }
    if len(results) != 1 or len({shape(text) for text in filled}) > 1:
        raise UndecidedError(f'the cells of "{name}" can\'t be compared with {wanted} for sure')
    return set(results.pop())
