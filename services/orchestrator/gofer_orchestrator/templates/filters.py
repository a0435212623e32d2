"""Jinja's filters and tests, within the budget, and with Gofer's way of writing values."""

import json
from collections.abc import Callable, Iterator
from typing import Any, cast

from jinja2 import pass_context
from jinja2.filters import FILTERS as JINJA
from jinja2.runtime import Context
from jinja2.tests import TESTS as UNTYPED_TESTS

from gofer_common.errors import InvalidError
from gofer_orchestrator.templates import data, operations
from gofer_orchestrator.templates.budget import budget
from gofer_orchestrator.templates.data import as_text, defined, weight

Function = Callable[..., Any]
JINJA_TESTS = cast(dict[str, Function], UNTYPED_TESTS)

TOLERANT = ("default", "d", "defined", "undefined")  # they may be given what is undefined

# The longest text for the filters that are slow on a long one.
_SLOW = {
    **dict.fromkeys(("wordwrap", "striptags"), 100_000),
    **dict.fromkeys(("title", "wordcount", "indent", "urlencode", "e", "escape"), 2_000_000),
}
_ON_TEXT = {*_SLOW, "capitalize", "center", "format", "lower", "upper", "replace", "trim"}
_ON_TEXT = (_ON_TEXT | {"safe", "string", "truncate"}) - {"urlencode"}
# The steps that each item counts for.
_ON_ITEMS = {
    **dict.fromkeys(("batch", "join", "list", "map", "max", "min", "slice", "sum", "unique"), 1),
    **dict.fromkeys(("reject", "rejectattr", "select", "selectattr", "items"), 1),
    **dict.fromkeys(("sort", "dictsort", "groupby"), 5),
}
_AS_THEY_ARE = ("abs", "count", "length", "first", "last", "random", "reverse", "filesizeformat")
_LONGEST_ARGUMENT = 10_000


def _to_json(value: Any, indent: int | None = None) -> str:
    if indent is None:
        return data.JsonText(data.as_json(value))
    encoder = json.JSONEncoder(
        ensure_ascii=False, allow_nan=False, default=data.not_data, indent=min(indent, 16)
    )
    return data.JsonText(operations.join(map(budget().made, encoder.iterencode(value))))


def _json(value: Any) -> str:
    written = data.Native(data.as_json(value))
    written.value = data.plain(value)
    return written


def _urlencode(value: Any) -> str:
    if isinstance(value, dict | list | tuple):
        pairs = value.items() if isinstance(value, dict) else value
        value = [(as_text(key), as_text(each)) for key, each in budget().paced(pairs)]
    return data.Encoded(JINJA["urlencode"](value if isinstance(value, list) else as_text(value)))


def _join(items: Any, d: Any = "", attribute: Any = None) -> str:
    for key in [] if attribute is None else str(attribute).split("."):
        items = [data.field(item, int(key) if key.isdigit() else key) for item in items]
    return operations.join(items, as_text(d))


def _number(name: str) -> Function:
    """Jinja makes 0 of what is no number, so that "$1,200" would be less than 100."""

    def convert(value: Any, *args: Any, **kwargs: Any) -> Any:
        if args or "default" in kwargs or value in (None, ""):
            return JINJA[name](value, *args, **kwargs)
        if (number := JINJA[name](value, None, **kwargs)) is None:
            shown = data.as_json(value)[:100]
            raise InvalidError(f"{shown} is not a number. `| {name}(0)` would make it 0.")
        return number

    return convert


def _round(value: Any, precision: int = 0, method: str = "common") -> Any:
    if not isinstance(value, int | float) or abs(precision) > 100:
        raise InvalidError("round takes a number, and a precision of at most 100.")
    return JINJA["round"](value, precision, method)


def _indent(text: str, width: int | str = 4, first: bool = False, blank: bool = False) -> Any:
    lines = len(operations.TEXT_METHODS["splitlines"](text)) + 1
    budget().allow(lines * (len(width) if isinstance(width, str) else width))
    return JINJA["indent"](text, width, first, blank)


@pass_context
def _wordwrap(context: Context, text: str, width: int = 79, break_long_words: bool = True) -> Any:
    return JINJA["wordwrap"](context.environment, text, width, break_long_words)


def _filling(name: str) -> Function:
    def group(items: Any, count: int, fill_with: Any = None) -> Any:
        budget().step(max(count, 0))
        budget().reserve(count * weight(fill_with))
        return JINJA[name](items, count, fill_with)

    return group


@pass_context
def _groupby(context: Context, items: Any, *args: Any, **kwargs: Any) -> Any:
    groups = context.call(JINJA["groupby"], items, *args, **kwargs)
    for group in groups:
        defined(group.grouper)
    return groups


_OWN: dict[str, Function] = {
    "batch": _filling("batch"),
    "center": lambda text, width=80: operations.TEXT_METHODS["center"](text, width),
    "float": _number("float"),
    "format": lambda text, *args, **kwargs: operations.modulo(text, kwargs or args),
    "groupby": _groupby,
    "indent": _indent,
    "int": _number("int"),
    "join": _join,
    "json": _json,
    "replace": operations.replace,
    "round": _round,
    "safe": data.Safe,
    "slice": _filling("slice"),
    "string": str,
    "tojson": _to_json,
    "trim": lambda text, chars=None: operations.TEXT_METHODS["strip"](text, chars),
    "urlencode": _urlencode,
    "wordwrap": _wordwrap,
    # Not Markup, whose operators would escape what is joined to it.
    **dict.fromkeys(("e", "escape"), lambda text: data.Escaped(JINJA["escape"](text))),
}


def _limited(name: str) -> Function:
    function = _OWN.get(name) or JINJA[name]

    @pass_context
    def apply(context: Context, value: Any, /, *args: Any, **kwargs: Any) -> Any:
        spent = budget()
        given = operations.weigh_arguments(args, kwargs)
        value = as_text(value) if name in _ON_TEXT else defined(value)
        if name in _SLOW and weight(value) > _SLOW[name]:
            raise InvalidError(f"The filter {name} takes at most {_SLOW[name]:,} characters.")
        if name in _ON_ITEMS:
            value = _items(name, value, given, (*args, *kwargs.values()))
        result = context.call(function, value, *args, **kwargs)
        if name == "reverse" and not isinstance(result, str):
            operations.sequence(value)
        return spent.made(list(result) if isinstance(result, Iterator) else result)

    return apply


def _items(name: str, value: Any, given: int, arguments: tuple[Any, ...]) -> Any:
    count = len(operations.sequence(value))
    budget().step(count * (_ON_ITEMS[name] - 1))
    if any(isinstance(each, str) and len(each) > _LONGEST_ARGUMENT for each in arguments):
        raise InvalidError(f"An argument of {name} is over {_LONGEST_ARGUMENT:,} characters.")
    if name in ("map", "groupby"):  # a default is repeated for each item
        budget().reserve(count * given)
    return value if name in ("items", "dictsort") else budget().paced(value)


def _strict(name: str) -> Function:
    def test(value: Any, /, *args: Any) -> Any:
        budget().tick()
        if name in ("odd", "even", "divisibleby") and not isinstance(defined(value), int | float):
            raise InvalidError(f"Only a number can be {name}, not {data.kind_of(value)}.")
        value = as_text(value) if name in ("lower", "upper") else defined(value)
        return JINJA_TESTS[name](value, *args)

    return test


FILTERS: dict[str, Function] = {
    **{name: _limited(name) for name in sorted({*_OWN, *_ON_TEXT, *_ON_ITEMS, *_AS_THEY_ARE})},
    **{name: JINJA[name] for name in TOLERANT if name in JINJA},
}
TESTS: dict[str, Function] = {
    name: JINJA_TESTS[name] if name in TOLERANT else _strict(name)
    for name in JINJA_TESTS.keys() - {"filter", "test", "escaped", "callable"}
}
