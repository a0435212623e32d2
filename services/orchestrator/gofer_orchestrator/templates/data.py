"""The values that templates work on: their fields, their size, and how they are written."""

import json
from dataclasses import dataclass
from typing import Any, NoReturn

from jinja2 import StrictUndefined, Undefined
from jinja2.runtime import LoopContext
from jinja2.utils import Namespace, missing
from pydantic_core import PydanticSerializationError, to_json

from gofer_common.errors import InvalidError
from gofer_orchestrator.spelling import listing, nearest
from gofer_orchestrator.templates.budget import budget

_LOOP_FIELDS = (
    *("index", "index0", "revindex", "revindex0"),
    *("first", "last", "length", "previtem", "nextitem"),
)


class Safe(str):
    """From `| safe`."""


class Encoded(str):
    """From `| urlencode`."""


class Escaped(str):
    """From `| escape`."""


class JsonText(str):
    """From `| tojson`."""


class Native(JsonText):
    """From `| json`: JSON in text, and the value itself where it stands alone."""

    value: Any


@dataclass(frozen=True, slots=True)
class Piece:
    """A part of the output: the author's own text, or an expression's value."""

    value: Any
    is_literal: bool


class Missing(StrictUndefined):
    """Only `is defined` and `| default` may be given one."""

    __slots__ = ()

    def _fail_with_undefined_error(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise InvalidError(_why_missing(self, "An item"))

    __iter__ = __str__ = __len__ = __contains__ = __bool__ = _fail_with_undefined_error
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _fail_with_undefined_error
    __hash__ = __add__ = __radd__ = _fail_with_undefined_error


def defined(value: Any, owner: str = "An item") -> Any:
    """`owner` is how the template writes the value's parent."""
    if isinstance(value, Undefined):
        raise InvalidError(_why_missing(value, owner))
    return value


def _why_missing(value: Undefined, owner: str) -> str:
    parent, name = value._undefined_obj, str(value._undefined_name)[:200]
    if value._undefined_hint:
        return f"The template failed: {value._undefined_hint.rstrip('.')}."
    if parent is missing:
        return f"{name} is undefined: no input, earlier block or loop has given it a value."
    if isinstance(parent, list | tuple) and isinstance(value._undefined_name, int):
        return f"{owner} has no item {name}: its length is {len(parent)}."
    if not isinstance(parent, dict):
        return f"{owner} has no field {name}: it is {kind_of(parent)}."
    data = parent.get("extracted_information")
    fields = [str(key) for key in (*(data if isinstance(data, dict) else ()), *parent)]
    meant = nearest(name, fields)
    return (
        f"{owner} has no field {name}. "
        + (f"Did you mean {meant}? " if meant else "")
        + (f"Its fields are {listing(fields)}." if fields else "It is empty.")
    )


def kind_of(value: Any) -> str:
    kinds = {
        type(None): "null",
        bool: "a boolean",
        int | float: "a number",
        str: "text",
        list | tuple: "a list",
        dict: "an object",
    }
    return next((name for kind, name in kinds.items() if isinstance(value, kind)), "not data")


def field(parent: Any, key: Any) -> Any:
    """`parent.key` and `parent[key]`. Data has keys and items, and no Python attributes."""
    budget().tick()
    if isinstance(parent, Undefined):
        return parent
    if not isinstance(key, str | int | float | None):
        raise InvalidError(f"A field's name is text or a number, not {kind_of(key)}.")
    try:
        if isinstance(parent, dict | list | tuple | str):
            is_named = key in getattr(parent, "_fields", ())  # a group of `groupby`
            return getattr(parent, str(key)) if is_named else parent[key]  # type: ignore[index]
        if isinstance(parent, Namespace) and not str(key).startswith("_"):
            return getattr(parent, str(key))
        if isinstance(parent, LoopContext) and key in _LOOP_FIELDS:
            return getattr(parent, str(key))
    except (LookupError, TypeError, AttributeError):
        pass
    return Missing(obj=parent, name=key)  # type: ignore[arg-type]


def not_data(value: Any) -> NoReturn:
    defined(value)
    raise InvalidError("A namespace, a loop or a function is no value; use one of its fields.")


def weight(value: Any) -> int:
    """About its length when written. A list that holds one value twice is small only in memory."""
    if isinstance(value, str):
        return len(value) + 2
    known = budget().weights
    if id(value) in known:
        return known[id(value)][1]
    try:
        size = len(to_json(value, fallback=not_data))
    except PydanticSerializationError:
        size = len(as_json(value))  # for its clearer error
    if size > 1000:
        known[id(value)] = value, size
    budget().tick()
    return size


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, default=not_data)


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else budget().made(as_json(value))


def plain(value: Any) -> Any:
    """An expression's value, as the rest of Gofer takes it."""
    if isinstance(value, Native):
        return value.value
    if isinstance(value, str):
        return str(value)
    if isinstance(value, tuple):
        return list(value)
    return value if isinstance(value, dict | list | int | float | None) else not_data(value)
