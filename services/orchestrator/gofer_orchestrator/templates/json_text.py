"""Puts values into JSON that its author wrote as text, without changing its structure."""

import re
from typing import Any

from pydantic_core import from_json

from gofer_common.errors import InvalidError
from gofer_orchestrator.templates import operations
from gofer_orchestrator.templates.budget import budget
from gofer_orchestrator.templates.data import JsonText, Piece, Safe, as_json, as_text

_QUOTES_AND_ESCAPES = re.compile(r'\\.?|"', re.S)


def is_json(pieces: list[Piece]) -> bool:
    first = next((each for each in pieces if not each.is_literal or each.value.strip()), None)
    return bool(first and first.is_literal and first.value.lstrip().startswith(("{", "[")))


def assemble(pieces: list[Piece]) -> Any:
    parts, in_string = [], False
    for piece in budget().paced(pieces):
        value = piece.value
        if piece.is_literal:
            marks = _QUOTES_AND_ESCAPES.findall(value)
            if "\\" in marks:
                raise InvalidError("The JSON has a backslash right before a template's braces.")
            in_string ^= marks.count('"') % 2 == 1
            parts.append(value)
        elif in_string:
            parts.append(budget().made(as_json(as_text(value))[1:-1]))
        elif isinstance(value, JsonText):
            parts.append(value)
        else:
            parts.append(budget().made(as_json(parse(value) if isinstance(value, Safe) else value)))
    return parse(operations.join(parts))


def parse(text: str) -> Any:
    try:
        return from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise InvalidError(f"The text is not valid JSON: {error}.") from None
