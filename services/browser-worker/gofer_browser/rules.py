"""Choosing a table's row by a rule, such as "the newest"."""

import json
from typing import Any

from playwright.async_api import Frame

from gofer_browser import runtime
from gofer_common import values
from gofer_common.contracts.routine import Rule


class UndecidedError(Exception):
    """The rule doesn't single out one row for certain. The message says why."""


async def pick_row(frame: Frame, rule: Rule, also: list[str]) -> dict[str, str]:
    """The row's cells by heading, in the one table with the rule's columns and those in `also`."""
    headings = [rule.column, *rule.where, *also]
    table: dict[str, Any] = await runtime.call(frame, "tableWith", headings)
    if table["count"] != 1:
        listed = ", ".join(f'"{heading}"' for heading in dict.fromkeys(headings))
        raise UndecidedError(f"{table['count'] or 'no'} tables have the headings {listed}")
    if table["irregular"]:
        raise UndecidedError("the table has merged or unloaded rows")
    column, *others = table["columns"]
    wanted = list(zip(others, rule.where.values(), strict=False))
    everything: list[list[str]] = json.loads(table["rows"])
    rows = [r for r in everything if all(r[i].casefold() == text.casefold() for i, text in wanted)]
    row = rows[choose([row[column] for row in rows], rule, table["paged"])]
    cells = {heading: text for heading, text in zip(table["headers"], row, strict=True) if heading}
    return cells | {
        heading: row[index] for heading, index in zip(headings, table["columns"], strict=True)
    }


def choose(cells: list[str], rule: Rule, paged: bool) -> int:
    """Every reading of the column (day or month first, either decimal mark) must agree."""
    if not cells:
        raise UndecidedError("no row fits")
    readings = values.orderings(cells)
    if not readings:
        raise UndecidedError(f'"{rule.column}" is not a column of dates or of like numbers')
    winners = set()
    for keys in readings:
        ranked = sorted(keys, reverse=rule.max is not None)
        if len(keys) > 1 and ranked[0] == ranked[1]:
            raise UndecidedError(f'two rows tie on "{rule.column}"')
        if paged and (keys != ranked or len(keys) == 1):
            raise UndecidedError("the table has more pages, and isn't sorted with that row first")
        winners.add(keys.index(ranked[0]))
    if len(winners) > 1:
        raise UndecidedError(f'"{rule.column}" can be read in two ways, which pick different rows')
    return winners.pop()
