"""What the pages are made of.

Markup is XML with a few marks, which tell a mutation what it may change and are never served:
`key` on what the job needs, `says` on the text that names it, `shuffle` on a parent whose
children have no fixed order, and `gives` on an item of the list that the job returns.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from random import Random
from typing import Any
from xml.sax.saxutils import quoteattr

MARKS = ("key", "says", "shuffle", "gives")
_FIRMS = ("Alder", "Birch", "Cedar", "Elm", "Hazel", "Juniper", "Larch", "Maple", "Rowan", "Yew")
_TOWNS = ("Oslo", "Lima", "Turin", "Accra", "Perth", "Quito", "Ghent", "Kyoto")

Fields = dict[str, str]


@dataclass
class Job:
    goal: str
    inputs: Fields
    screens: dict[str, str]  # by path; any other path confirms
    moves: list[dict[str, Any]]  # what the scripted model does, one a turn
    sends: list[Fields] = field(default_factory=list)  # the forms and queries that are right
    data: Any = None  # the right output; `list` stands for the items that the pages give
    ending: dict[str, Any] = field(default_factory=lambda: {"evidence": ["All done"]})


class Values(Random):
    def firms(self, count: int = 5) -> list[str]:
        return self.sample(_FIRMS, count)

    def firm(self) -> str:
        return self.choice(_FIRMS)

    def town(self) -> str:
        return self.choice(_TOWNS)

    def code(self, prefix: str = "") -> str:
        return f"{prefix}{self.randrange(10_000, 99_999)}"

    def amount(self) -> float:
        return self.randrange(1000, 9000) + self.choice((0.25, 0.5, 0.75))

    def days(self, count: int) -> list[date]:
        """After the 12th, so that no date reads in two ways."""
        months = self.sample(range(1, 13), count)
        return [date(2031, month, 13) + timedelta(self.randrange(15)) for month in months]


def move(
    do: str, name: str, source: Any = "task", after: str = "", **fields: Any
) -> dict[str, Any]:
    """On the first control with that name, after that text."""
    return {"do": do, "name": name, "after": after, "from": source, **fields}


def reads(data: Any, evidence: str, source: Any = "task", **fields: Any) -> dict[str, Any]:
    return {"evidence": [evidence], "changed": False, "data": data, "from": source, **fields}


def key(kind: str, needed: bool = True) -> str:
    return f' key="{kind}"' * needed


def gives(item: Any) -> str:
    return f" gives={quoteattr(json.dumps(item))}"


def entry(label: str, name: str, needed: bool = True, tag: str = "input", kind: str = "") -> str:
    typed = f' type="{kind}"' * bool(kind)
    return f"""<div class="field"{key("field", needed)}><label for="{name}" says="">{label}</label>
        <{tag} id="{name}" name="{name}" class="input"{typed}/></div>"""


def choice(label: str, name: str, options: Iterable[str]) -> str:
    listed = "".join(f"<option>{option}</option>" for option in options)
    return f"""<div class="field" key="field"><label for="{name}" says="">{label}</label>
        <select id="{name}" name="{name}"><option value="">Choose</option>{listed}</select></div>"""


def tick(kind: str, label: str, name: str, value: str, needed: bool = True) -> str:
    return f"""<label class="tick"{key("field", needed)}><input type="{kind}" name="{name}"
        value="{value}"/><span says="">{label}</span></label>"""


def button(label: str, needed: bool = True, value: str = "", script: str = "") -> str:
    does = f'type="button" onclick="{script}"' if script else f'name="do" value="{value or label}"'
    return f'<button class="btn" {does} says=""{key("button", needed)}>{label}</button>'


def link(label: str, address: str, needed: bool = True) -> str:
    return f'<a class="link" href="{address}" says=""{key("button", needed)}>{label}</a>'


def form(fields: Iterable[str], submit: str, to: str = "/sent") -> str:
    return f"""<form method="post" action="{to}" class="form"><div class="fields" shuffle="fields">
        {"".join(fields)}</div><div class="buttons">{button(submit)} {button("Discard", False)}
        </div></form>"""


def actions(firm: str, needed: bool, wanted: str, other: str) -> str:
    pair = button(wanted, needed, f"{wanted} {firm}"), button(other, False, f"{other} {firm}")
    return f'<form method="post" action="/sent" class="actions">{" ".join(pair)}</form>'


def row(cells: Sequence[Any], needed: bool = False, marks: str = "") -> str:
    """Its first cell names it."""
    rest = "".join(f'<td class="cell">{cell}</td>' for cell in cells[1:])
    return f'<tr class="row"{key("item", needed)}{marks}><td says="">{cells[0]}</td>{rest}</tr>'


def table(headings: Sequence[str], rows: Iterable[str], needed: Sequence[str] = ()) -> str:
    head = "".join(f'<th says=""{key("column", h in needed)}>{h}</th>' for h in headings)
    return f"""<table class="grid"><thead><tr>{head}</tr></thead>
        <tbody shuffle="rows">{"".join(rows)}</tbody></table>"""


def facts(outer: str, layout: str, shown: Fields, needed: Sequence[str]) -> str:
    """`layout` has a place for the mark, the label and the value."""
    lines = "".join(layout.format(key("fact", n in needed), n, v) for n, v in shown.items())
    return f'<{outer} class="facts" shuffle="fields">{lines}</{outer}>'
