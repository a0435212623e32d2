"""Choosing a table's row by a rule, such as "the newest"."""

import json
from typing import Any

from playwright.async_api import Frame

from gofer_browser import runtime
from gofer_common.contracts.routine import Rule
from gofer_common.page_text.certainty import UndecidedError, extreme


async def pick_row(frame: Frame, rule: Rule, also: list[str]) -> dict[str, str]:
    """The row's cells by heading, in the one table with the rule's columns and those in `also`."""
    headings = [rule.column, *rule.where, *also]
    table = await _table(frame, [rule.column, *rule.where], also)
    column, *others = table["columns"]
    rows = _matching(table, others, rule.where)
    row = rows[extreme(rule.column, [row[column] for row in rows], bool(rule.max), table["paged"])]
    return _by_heading(table, headings, row)


async def find_row(frame: Frame, where: dict[str, str]) -> dict[str, str]:
    """The one row with these cells."""
    table = await _table(frame, list(where), [])
    rows = _matching(table, table["columns"], where)
    keys = {tuple(row[column] for column in table["columns"]) for row in table["rows"]}
    if len(rows) != 1 or (table["paged"] and len(keys) < len(table["rows"])):
        raise UndecidedError("these cells don't single out a row")
    return _by_heading(table, list(where), rows[0])


async def _table(frame: Frame, deciding: list[str], also: list[str]) -> dict[str, Any]:
    headings = [*deciding, *also]
    table: dict[str, Any] = await runtime.call(frame, "tableWith", headings)
    if table["count"] != 1:
        listed = ", ".join(f'"{heading}"' for heading in dict.fromkeys(headings))
        raise UndecidedError(f"{table['count'] or 'no'} tables have the headings {listed}")
    if twice := [heading for heading in deciding if heading in table["ambiguous"]]:
        raise UndecidedError(f'several columns are headed "{twice[0]}"')
    if table["irregular"]:
        raise UndecidedError("the table has merged or unloaded rows")
    return table | {"rows": json.loads(table["rows"])}


def _matching(table: dict[str, Any], columns: list[int], where: dict[str, str]) -> list[list[str]]:
    wanted = list(zip(columns, where.values(), strict=False))
    return [r for r in table["rows"] if all(r[i].casefold() == t.casefold() for i, t in wanted)]


def _by_heading(table: dict[str, Any], headings: list[str], row: list[str]) -> dict[str, str]:
    """A heading that stands twice names no cell."""
    headers = table["headers"]
    cells = {
        heading: text
        for heading, text in zip(headers, row, strict=True)
        if heading and len({t for h, t in zip(headers, row, strict=True) if h == heading}) == 1
    }
    asked = zip(headings, table["columns"], strict=True)
    return cells | {h: row[index] for h, index in asked if h not in table["ambiguous"]}
