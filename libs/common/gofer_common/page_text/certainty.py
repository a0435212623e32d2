"""Choosing a row and reading a value, only where every way to read the text agrees."""

from pydantic import JsonValue

from gofer_common.page_text.values import FORMATS, orderings, shape


class UndecidedError(Exception):
    """There is no one answer for certain. The message says why."""


def extreme(column: str, cells: list[str], largest: bool, paged: bool) -> int:
    """Its index. Every reading (day or month first, either decimal mark) must agree."""
    if not cells:
        raise UndecidedError("no row fits")
    readings = orderings(cells)
    if not readings:
        raise UndecidedError(f'"{column}" is not a column of dates or of like numbers')
    winners = set()
    for keys in readings:
        ranked = sorted(keys, reverse=largest)
        if len(keys) > 1 and ranked[0] == ranked[1]:
            raise UndecidedError(f'two rows tie on "{column}"')
        if paged and (keys != ranked or len(keys) == 1):
            raise UndecidedError("the table has more pages, and isn't sorted with that row first")
        winners.add(keys.index(ranked[0]))
    if len(winners) > 1:
        raise UndecidedError(f'"{column}" can be read in two ways, which pick different rows')
    return winners.pop()


def converted(label: str, text: str, formats: list[str], learned_shape: str) -> JsonValue:
    """The value of `text`, if it is of the kind that was learned."""
    results = [FORMATS[name](text) for name in formats if name in FORMATS]
    fitting = [value for value in results if value is not None]
    if shape(text) != learned_shape or not fitting:
        raise UndecidedError(f'"{label}" shows "{text}", a new kind of value')
    if any(value != fitting[0] for value in fitting):
        raise UndecidedError(f'"{label}" shows "{text}", which reads in two ways')
    return fitting[0]
