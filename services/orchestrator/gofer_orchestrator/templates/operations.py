"""The operators and methods that templates may use, each refusing to blow up before it does."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from string import Formatter
from typing import Any

from jinja2 import Undefined

from gofer_common.errors import InvalidError
from gofer_orchestrator.spelling import listing
from gofer_orchestrator.templates.budget import allow_number, budget
from gofer_orchestrator.templates.data import as_text, field, kind_of, weight

_MAX_COMPARISONS = 200_000_000
_WIDTHS = re.compile(r"(?:%|\))[-+ #0]*([\d*]*)\.?([\d*]*)")


def add(left: Any, right: Any) -> Any:
    if not isinstance(left, str | list | tuple):
        return left + right
    size = weight(left) + weight(right)
    budget().allow(size)
    total = left + right
    if not isinstance(total, str):  # or a list that grows in a loop is weighed on every pass
        budget().weights[id(total)] = total, size
    return total


def multiply(left: Any, right: Any) -> Any:
    for repeated, times in ((left, right), (right, left)):
        if isinstance(repeated, str) and isinstance(times, int):
            budget().reserve(len(repeated) * times)
        elif isinstance(repeated, list | tuple) and isinstance(times, int):
            budget().step(len(repeated) * max(times, 0))
            budget().reserve(weight(repeated) * times)
    return left * right


def power(base: Any, exponent: Any) -> Any:
    if isinstance(base, int) and isinstance(exponent, int):
        allow_number((abs(base).bit_length() - 1) * exponent)
    return base**exponent


def modulo(left: Any, right: Any) -> Any:
    if isinstance(left, str):
        fields = left.count("%")
        budget().step(10 * (fields + left.count(")")))
        widths = [width for pair in _WIDTHS.findall(left) for width in pair if width]
        if any("*" in width for width in widths):
            raise InvalidError("A format's width must be written as a number, not as *.")
        budget().reserve(sum(map(int, widths)) + fields * weight(right))
    return left % right


OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": add,
    "-": operator.sub,
    "*": multiply,
    "**": power,
    "%": modulo,
}


def join(items: Any, separator: str = "") -> str:
    parts = [as_text(item) for item in budget().paced(items)]
    budget().allow(sum(map(len, parts)) + len(separator) * len(parts))
    return separator.join(parts)


def replace(text: str, old: Any, new: Any, count: int | None = None) -> str:
    old, new, count = as_text(old), as_text(new), -1 if count is None else count
    found = text.count(old)
    budget().allow(len(text) + (found if count < 0 else min(found, count)) * (len(new) - len(old)))
    return text.replace(old, new, count)


def sequence(value: Any) -> Any:
    """What a loop or a filter is about to go through."""
    if not isinstance(value, list | tuple | dict | str):
        raise InvalidError(f"The template needs a list here, but the value is {kind_of(value)}.")
    budget().step(len(value))
    return value


class _Formatter(Formatter):
    def get_field(self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        if not re.fullmatch(r"\w+", name):
            raise InvalidError(f"format() takes plain names and positions, not {name[:50]}.")
        return super().get_field(name, args, kwargs)

    def format_field(self, value: Any, spec: str) -> Any:
        budget().step(1 + len(spec))
        budget().reserve(weight(value) + sum(map(int, re.findall(r"\d+", spec))))
        return budget().made(format(value, spec) if spec else as_text(value))


def _format(text: str, /, *args: Any, **kwargs: Any) -> str:
    budget().step(text.count("{") + text.count("}"))
    return _Formatter().vformat(text, args, kwargs)


def _padding(name: str) -> Callable[..., Any]:
    def pad(text: str, width: int, *fill: str) -> Any:
        budget().allow(width)
        return getattr(text, name)(width, *fill)

    return pad


def _searching(name: str) -> Callable[..., Any]:
    """These may compare each character of the text with each of the argument's."""

    def search(text: str, sought: str | None = None, *args: Any, **kwargs: Any) -> Any:
        if len(text) * len(sought or "") > _MAX_COMPARISONS:
            raise InvalidError(f"The text is too long for {name}().")
        return getattr(text, name)(sought, *args, **kwargs)

    return search


def _splitting(name: str) -> Callable[..., Any]:
    def split(text: str, sep: str | None = None, maxsplit: int = -1) -> Any:
        most = 1_000_000 if maxsplit < 0 else min(maxsplit, 1_000_000)
        return sequence(_searching(name)(text, sep, most))

    return split


def _lines(text: str, keepends: bool = False) -> Any:
    budget().step(sum(map(text.count, "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029")))
    return text.splitlines(keepends)


def _get(parent: dict[Any, Any], key: Any, default: Any = None) -> Any:
    found = field(parent, key)
    return default if isinstance(found, Undefined) else found


_HARMLESS = (
    *("lower", "upper", "casefold", "capitalize", "title", "count", "find", "index", "partition"),
    *("startswith", "endswith", "removeprefix", "removesuffix"),
    *("isalnum", "isalpha", "isdigit", "isnumeric", "isdecimal", "islower", "isupper", "isspace"),
)
TEXT_METHODS: dict[str, Callable[..., Any]] = {
    **{name: getattr(str, name) for name in _HARMLESS},
    **{name: _padding(name) for name in ("center", "ljust", "rjust", "zfill")},
    **{name: _searching(name) for name in ("strip", "lstrip", "rstrip", "rfind", "rpartition")},
    **{name: _splitting(name) for name in ("split", "rsplit")},
    "splitlines": _lines,
    "replace": replace,
    "join": lambda separator, items: join(sequence(items), separator),
    "format": _format,
}
_LIST_METHODS: dict[str, Callable[..., Any]] = {"count": list.count, "index": list.index}
_OBJECT_METHODS: dict[str, Callable[..., Any]] = {
    "get": _get,
    "keys": lambda parent: list(sequence(parent)),
    "values": lambda parent: list(sequence(parent).values()),
    "items": lambda parent: list(sequence(parent).items()),
}
_METHODS = {str: TEXT_METHODS, list: _LIST_METHODS, dict: _OBJECT_METHODS}


def call_method(target: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
    methods = next((found for kind, found in _METHODS.items() if isinstance(target, kind)), {})
    if name not in methods:
        raise InvalidError(
            f"{name}() can't be called on {kind_of(target)} in a template."
            + (f" These can: {listing(methods)}." if methods else "")
        )
    weigh_arguments(args, kwargs)
    return budget().made(methods[name](target, *args, **kwargs))


def weigh_arguments(args: Sequence[Any], kwargs: Mapping[str, Any]) -> int:
    size = sum(map(weight, (*args, *kwargs.values())))
    budget().allow(size)
    return size
