"""Choosing a table's row by a rule, such as "the newest"."""

import json
from typing import Any

from playwright.async_api import Frame

from gofer_browser import runtime
from gofer_common.certainty import UndecidedError, extreme
from gofer_common.contracts.routine import Rule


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
    row = rows[extreme(rule.column, [row[column] for row in rows], bool(rule.max), table["paged"])]
    cells = {heading: text for heading, text in zip(table["headers"], row, strict=True) if heading}
    return cells | {
        heading: row[index] for heading, index in zip(headings, table["columns"], strict=True)
    }
