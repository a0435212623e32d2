"""Where a step's texts follow the inputs: found once, from what the model declared, then filled."""

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import date

from gofer_common.contracts.actions import Check, Goto
from gofer_common.contracts.routine import Step, Uses
from gofer_common.page_text import quotes
from gofer_common.page_text.certainty import UndecidedError
from gofer_common.page_text.writing import (
    FAMILIES,
    PARTS,
    SLOT,
    WRITERS,
    Writer,
    for_address,
    written,
)

_ACTION_TEXTS = ("text", "option", "url", "files", "confirm", "date")


def spellings(value: str) -> list[str]:
    """Every way in which a page may show it."""
    writers = (writer for family in (*FAMILIES, *PARTS) for writer in family.values())
    return list(dict.fromkeys(filter(None, (writer(value) for writer in writers))))


def texts_of(step: Step) -> list[str]:
    found: list[str] = []
    _rewrite(step, lambda text, _: found.append(text) or text)  # type: ignore[func-returns-value]
    return found


def generalize(step: Step, declared: Mapping[str, str]) -> Step:
    """With a slot for each declared input that is found in it. `uses` says which were."""
    values = list(declared.values())
    distinct = {name: value for name, value in declared.items() if values.count(value) == 1}
    uses: Uses = {}
    step = _rewrite(step, lambda text, exact: with_slots(text, distinct, uses, exact))
    if isinstance(step.action, Check) and step.target and step.target.role != "radio":
        state = "on" if step.action.on else "off"
        flags = [
            name for name in distinct.keys() - uses if WRITERS["flag"](distinct[name]) == state
        ]
        uses |= {name: ["flag"] for name in flags if len(flags) == 1}
    return step.model_copy(update={"uses": uses})


def with_slots(text: str, inputs: Mapping[str, str], uses: Uses, exact: bool = False) -> str:
    """Adds to `uses`. Longer values go first, as one may hold another."""
    for name, value in sorted(inputs.items(), key=lambda each: -len(each[1])):
        fitting = {
            format_name: found
            for format_name, found in _fits(text, value, exact)
            if format_name in uses.get(name, [format_name])
        }
        if not fitting:
            continue
        best = max(fitting.values(), key=lambda found: len(found[0]))
        formats = [each for each, found in fitting.items() if found.span() == best.span()]
        uses[name] = formats[:1] if formats[0] in FAMILIES[0] else formats
        text = f"{text[: best.start()]}${{{name}}}{text[best.end() :]}"
    return text


def _fits(text: str, value: str, exact: bool) -> Iterator[tuple[str, re.Match[str]]]:
    """The first format of each family that is found in the text, outside its slots."""
    text = SLOT.sub(lambda slot: "\0" * len(slot[0]), text)
    # Not a part of a longer word or number.
    edges = [(FAMILIES, r"(?<![^\W_])(?<!\d[.,]){}(?![^\W_]|[.,]\d)"), (PARTS, r"\A{}\Z")]
    for families, layout in edges:
        for family in families:
            matches = ((name, _search(w, value, layout, text, exact)) for name, w in family.items())
            found = [(name, match) for name, match in matches if match]
            if found:
                yield max(found, key=lambda each: len(each[1][0]))


def _search(write: Writer, value: str, layout: str, text: str, exact: bool) -> re.Match[str] | None:
    shown = write(value)
    if not (shown and shown.strip()):
        return None
    found = list(re.finditer(layout.format(re.escape(shown)), text, 0 if exact else re.I))
    return found[0] if len(found) == 1 else None


def fill(text: str, uses: Uses, inputs: Mapping[str, str], today: date) -> str:
    def value(slot: re.Match[str]) -> str:
        if slot[1] not in uses:
            return slot[0]
        shown = written(slot[1], uses[slot[1]], inputs, today)
        if "{{" in shown:  # or a value could name a secret
            raise UndecidedError(f"the input {slot[1]} holds braces")
        return shown

    return SLOT.sub(value, text)


def bind(step: Step, inputs: Mapping[str, str], today: date) -> Step:
    """The step for these inputs. Raises UndecidedError."""
    if not step.uses:
        return step
    uses = for_address(step.action.url, step.uses) if isinstance(step.action, Goto) else step.uses

    def filled(text: str, exact: bool) -> str:
        shown = fill(text, uses, inputs, today)
        if not exact and text != shown and not quotes.occurrences(shown, shown):
            raise UndecidedError("an empty input can't name an element")
        return shown

    bound = _rewrite(step, filled)
    for name in (name for name, formats in uses.items() if formats == ["flag"]):
        bound.action = Check(on=written(name, ["flag"], inputs, today) == "on")
    if bound.target and step.target != bound.target:
        bound.target.exact = True
    return bound


def _rewrite(step: Step, change: Callable[[str, bool], str]) -> Step:
    """`change` is given each text that an input may stand in, and whether its case matters."""
    step = step.model_copy(deep=True)
    for name in _ACTION_TEXTS:
        value, exact = getattr(step.action, name, None), name != "option"
        if isinstance(value, str):
            setattr(step.action, name, change(value, exact))
        elif isinstance(value, list):
            setattr(step.action, name, [change(each, exact) for each in value])
    if target := step.target:
        if step.action.do not in ("fill", "select"):  # there, the name is the field's label
            target.name = change(target.name, False)
        target.section = change(target.section, False)
        target.near = [change(text, False) for text in target.near]
        rows = (
            [target.row.cells, target.row.rule.where if target.row.rule else {}]
            if target.row
            else []
        )
        for cells in rows:
            cells.update({heading: change(text, False) for heading, text in cells.items()})
    return step
