"""Lining up the parts of a list's items as named columns."""

import re
from collections import Counter, defaultdict

from gofer_browser.lists.view import Row, Slot
from gofer_common.contracts.listing import Column
from gofer_common.page_text import values

_LABELLED = re.compile(r"([^\W\d][\w .#/-]{0,29}?) ?[:\uff1a] (.+)")
_CLASS = re.compile(r"\.[^> ]+")
_PROBED = 50

Cells = dict[int, str]  # by the number of the row


def tabulate(rows: list[Row], slots: dict[str, Slot]) -> tuple[list[Column], list[list[str]]]:
    found: list[tuple[Column, Cells]] = []
    parts = _parts(rows, slots)
    for slot in sorted((s for s in slots if slots[s].heading is not None), key=_place):
        heading, cells = slots[slot].heading, parts.pop((slot, "", 0), {})
        if heading or any(cells.values()):
            found.append((Column(name=heading or "column", kind="" if heading else "cell"), cells))
    for (slot, label, _), cells in _without_variants(parts).items():
        kind = "" if label else slots[slot].kind or _kind(cells)
        marks = slots[slot].marks if kind else []
        found.append((Column(name=label or kind, kind=kind, marks=marks), cells))
    columns = _told_apart([column for column, _ in found])
    return columns, [[cells.get(n, "") for _, cells in found] for n in range(len(rows))]


def _place(slot: str) -> tuple[int, str]:
    number = slot.partition(" ")[0]
    return int(number) if number.isdigit() else -1, slot


def _parts(rows: list[Row], slots: dict[str, Slot]) -> dict[tuple[str, str, int], Cells]:
    """By slot, label and turn. A labelled part is the same wherever in its item it stands."""
    prefixes = Counter(
        (slot, found[1])
        for row in rows
        for slot, text, _ in row.cells
        if slots[slot].heading is None and not slots[slot].kind and (found := _LABELLED.match(text))
    )
    in_slot = Counter(slot for row in rows for slot, _, _ in row.cells)
    prefixed: Counter[str] = Counter()
    for (slot, _), count in prefixes.items():
        prefixed[slot] += count
    # "Dune: Part Two" is no label: in a slot of labels all have one, and they recur.
    recurring = {slot for (slot, _), count in prefixes.items() if count >= min(2, len(rows))}
    gathered: dict[tuple[str, str], dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    homes: dict[str, str] = {}
    for number, row in enumerate(rows):
        for slot, text, before in row.cells:
            found = None if before else _LABELLED.match(text)
            always = prefixed[slot] == in_slot[slot] and slot in recurring
            is_label = found and (always or prefixes[slot, found[1]] > max(1, len(rows) / 2))
            label, value = found.groups() if found and is_label else (before, text)
            gathered[homes.setdefault(label, slot) if label else slot, label][number].append(value)
    parts: dict[tuple[str, str, int], Cells] = {}
    for (slot, label), texts in gathered.items():
        # Where some items have fewer, as with tags, nothing says which one is missing.
        if len({len(each) for each in texts.values()}) > 1:
            parts[slot, label, 0] = {number: ", ".join(each) for number, each in texts.items()}
            continue
        for number, each in texts.items():
            for turn, text in enumerate(each):
                parts.setdefault((slot, label, turn), {})[number] = text
    return parts


def _without_variants(
    parts: dict[tuple[str, str, int], Cells],
) -> dict[tuple[str, str, int], Cells]:
    """`span.paid` and `span.open` are one part, if no item has both."""
    kept: dict[tuple[str, str, int], Cells] = {}
    for key, cells in parts.items():
        twins = (
            other
            for (slot, *rest), other in kept.items()
            if (_CLASS.sub("", slot), *rest) == (_CLASS.sub("", key[0]), *key[1:])
            and not other.keys() & cells.keys()
            and _kind(other) == _kind(cells)
        )
        if (twin := next(twins, None)) is None:
            kept[key] = cells
        else:
            twin |= cells
    return kept


def _kind(cells: Cells) -> str:
    kinds = {values.kind(text) for text in list(cells.values())[:_PROBED]}
    return kinds.pop() if len(kinds) == 1 else "text"


def _told_apart(columns: list[Column]) -> list[Column]:
    names = Counter(column.name.casefold() for column in columns)
    marks = Counter((column.kind, mark) for column in columns for mark in set(column.marks))
    turns: Counter[str] = Counter()
    for column in columns:
        column.marks = [mark for mark in column.marks if marks[column.kind, mark] == 1]
        if names[name := column.name.casefold()] > 1:
            turns[name] += 1
            column.name, column.kind = f"{column.name} {turns[name]}", column.kind or "cell"
    return columns
