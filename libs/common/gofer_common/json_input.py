"""JSON from a caller, limited to what every later stage can store and walk."""

import math
from collections.abc import Iterable

from pydantic import JsonValue
from pydantic_core import from_json

from gofer_common.errors import InvalidError

MAX_DEPTH = 64


def parse(text: str | bytes | bytearray, what: str) -> JsonValue:
    """Errors name the place of the fault and never quote a value, which may be a password."""
    too_deep = f"{what} is nested more than {MAX_DEPTH} levels deep."
    try:
        document: JsonValue = from_json(text)  # refuses lone surrogates
    except ValueError as error:
        broken = f"{what} is not valid JSON: {error}."
        raise InvalidError(too_deep if "recursion limit" in broken else broken) from None

    def check(value: JsonValue, path: tuple[str | int, ...]) -> None:
        if isinstance(value, str) and "\0" in value:
            raise InvalidError(f"{what} holds a NUL character at {place(path)}.")
        if isinstance(value, float) and not math.isfinite(value):
            raise InvalidError(f"{what} holds a number that is not finite at {place(path)}.")
        if isinstance(value, dict | list):
            if len(path) >= MAX_DEPTH:
                raise InvalidError(too_deep)
            for key, member in value.items() if isinstance(value, dict) else enumerate(value):
                check(key, path)
                check(member, (*path, key))

    check(document, ())
    return document


def place(path: Iterable[str | int]) -> str:
    """Such as `$.rows[2].price`."""
    return "$" + "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path)
