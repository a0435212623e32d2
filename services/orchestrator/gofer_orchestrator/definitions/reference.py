"""Writes docs/blocks.md from the blocks' own classes. `make docs` runs it."""

import inspect
import json
import sys
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from gofer_common.json_input import MAX_DEPTH
from gofer_orchestrator.blocks import BLOCKS
from gofer_orchestrator.blocks.base import Block, Templated
from gofer_orchestrator.blocks.browser_block import BrowserBlock
from gofer_orchestrator.blocks.condition import Condition
from gofer_orchestrator.blocks.conditional import Branch
from gofer_orchestrator.blocks.loop import MAX_BODY, MAX_ITERATIONS
from gofer_orchestrator.definitions.check import MAX_PARAMETERS
from gofer_orchestrator.definitions.reading import MAX_BYTES
from gofer_orchestrator.definitions.skyvern_format import LATER_PARAMETERS
from gofer_orchestrator.definitions.tree import MAX_BLOCKS, MAX_LOOP_DEPTH

_OPENING = """\
# Blocks

<!-- Written by `make docs` from the blocks' classes. Edit those, not this page. -->

A field whose type is a *template* is [rendered](templates.md) when its block runs. Null and `""`
are unset.
"""
_CLOSING = f"""\
## Order

With no `next_block_label` and no conditional, blocks run as listed. Otherwise the first is the one
that nothing leads to, and a cycle is a fault. Each loop's blocks have an order of their own.

| a block with no `next_block_label` | goes on to |
|---|---|
| with no conditional beside it | the next listed block, unless a link leads to that one |
| in a conditional's branch | the conditional's `next_block_label`, or that of the one around it |
| elsewhere beside a conditional | nothing: it is the last |

## What saving checks

Saving, and `gofer agent check`, report every fault at once, with its line and a suggestion.

| in the file | result |
|---|---|
| a variable that can't have a value there, a bad link, schema, default or time zone | a fault |
| a key that is nearly a field's name, or is given twice | a fault |
| any other unknown key | left out, with a warning |
| the ids, times and parameter objects of an API reply | accepted, so a reply can be saved again |
| a label or key that is no valid name | renamed, with a warning; a fault in `json_definition` |
| `no`, `on`, `2024-01-31`, `12:30` or `007` in YAML | text, but for a field that takes no text |

Not available yet, and refused by name:

- Parameters: {", ".join(f"`{name}`" for name in LATER_PARAMETERS)}.
- Settings: `pin_saved_session_ip`, and a block's own `browser_session_id`.

## Limits

| of | limit |
|---|---|
| a file, with its YAML aliases written out | {MAX_BYTES:,} bytes, {MAX_DEPTH} levels deep |
| an agent | {MAX_BLOCKS} blocks, {MAX_PARAMETERS} parameters |
| a loop | {MAX_BODY} blocks, {MAX_ITERATIONS:,} iterations, {MAX_LOOP_DEPTH} loops deep |
"""
_WORDS: dict[Any, str] = {
    str: "text",
    int: "integer",
    float: "number",
    bool: "boolean",
    Any: "JSON",
}
_MARKED = {"text": "template", "reference": "expression", "code": "Python"}


def page() -> str:
    return "\n".join([_OPENING, shared_fields(), *map(section, BLOCKS), *parts(), _CLOSING])


def shared_fields() -> str:
    return (
        f"## Fields of every block\n\n{_table(Block)}\n"
        f"## Fields of browser blocks\n\n{_table(BrowserBlock, Block)}"
    )


def section(name: str) -> str:
    block = BLOCKS[name]
    title, _, about = inspect.cleandoc(block.__doc__ or "").partition(": ")
    base = BrowserBlock if issubclass(block, BrowserBlock) else Block
    also = " It has the [fields of browser blocks](#fields-of-browser-blocks) too."
    about = about[:1].upper() + about[1:] + (also if base is BrowserBlock else "")
    return f"## {title} (`{name}`)\n\n{about}\n\n{_table(block, base)}"


def parts() -> list[str]:
    return [f"## A {part.__name__.lower()}\n\n{_table(part)}" for part in (Branch, Condition)]


def _table(model: type[BaseModel], base: type[BaseModel] | None = None) -> str:
    rows = ["| field | type | default | meaning |", "|---|---|---|---|"]
    for name, info in model.model_fields.items():
        if name != "block_type" and not (base and name in base.model_fields):
            kind = _type(info.rebuild_annotation()) + _range(info)
            meaning = " ".join((info.description or "").split()).replace("|", "\\|")
            rows.append(f"| `{name}` | {kind} | {_default(info)} | {meaning} |")
    return "\n".join(rows) + "\n"


def _type(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        kind = next((each.kind for each in arguments if isinstance(each, Templated)), None)
        if kind == "text" and arguments[0] is Any:
            return "JSON of templates"
        return _MARKED.get(kind, kind) if kind else _type(arguments[0])
    if origin is Literal:
        return ", ".join(_value(each) for each in arguments)
    if origin in (list, dict):
        return f"{'list' if origin is list else 'object'} of {_type(arguments[-1])}"
    if arguments:
        return " or ".join(_type(each) for each in arguments if each is not NoneType)
    if annotation in (Branch, Condition):
        return f"[{annotation.__name__.lower()}](#a-{annotation.__name__.lower()})"
    return _WORDS.get(annotation, "block" if annotation is Block else "object")


def _range(info: FieldInfo) -> str:
    bounds = {
        word: getattr(each, name)
        for each in info.metadata
        for name, word in (("ge", "from"), ("gt", "above"), ("le", "up to"))
        if hasattr(each, name)
    }
    return "".join(f" {word} {bound:,}" for word, bound in bounds.items())


def _default(info: FieldInfo) -> str:
    if info.is_required():
        return "required"
    return _value(info.default) if isinstance(info.default, str | int | float) else ""


def _value(value: Any) -> str:
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(page(), encoding="utf-8")
