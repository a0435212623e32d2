"""Jinja templates, sandboxed and limited. Every failure is an InvalidError that names its cause.

A value is data: it is never rendered again, and can't change the URL or the JSON around it.
"""

import html
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from jinja2 import TemplateSyntaxError, nodes
from jinja2.parser import Parser

from gofer_common.errors import InvalidError
from gofer_orchestrator.templates import data, json_text, operations, sandbox, urls
from gofer_orchestrator.templates.budget import budget, limited
from gofer_orchestrator.templates.data import Piece

Values = Mapping[str, Any]

_FALSE = re.compile(r"|false|no|n|off|null|none|[-+]?(0++\.?0*+|\.0++)|\[\s*\]|\{\s*\}", re.I)
# One word, or the start of an expression: if that doesn't parse, it is mistyped.
_MEANT_AS_EXPRESSION = re.compile(r"[!-~]+$|\w+_output[.\[]|[\w.]+\s*\|", re.A)


def is_template(text: str) -> bool:
    return "{{" in text or "{%" in text or "{#" in text


def names(source: str) -> tuple[str, ...]:
    """The variables that it may read. Raises if it is no valid template."""
    if not is_template(source):
        return ()
    with limited():
        budget().tick()
        return sandbox.compiled(source).names


def optional_names(source: str) -> frozenset[str]:
    """The variables that it gives to `default` or `is defined`."""
    with limited():
        return sandbox.compiled(source).optional_names


def json_names(value: Any) -> tuple[str, ...]:
    with limited():
        return tuple(dict.fromkeys(name for text in _strings(value) for name in names(text)))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for member in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from _strings(member)


def render(source: str, values: Values) -> str:
    if not is_template(source):
        return source
    with limited():
        return _text(sandbox.compiled(source).run(values))


def pieces(source: str, values: Values) -> list[tuple[Any, str, bool]]:
    """What `render` joins: each part's value, its text, and whether the author wrote it out."""
    with limited():
        return [(each.value, _text([each]), each.is_literal) for each in _pieces(source, values)]


def render_url(source: str, values: Values) -> str:
    if not is_template(source):
        return source.strip()
    with limited():
        return urls.assemble(sandbox.compiled(source).run(values))


def render_form(source: str, values: Values) -> str:
    """Text such as `a={{ a }}&b=2`."""
    return render_url(f"/?{source}", values).removeprefix("/?")


def render_markup(source: str, values: Values) -> str:
    """XML or HTML."""
    with limited():
        return operations.join(
            piece.value
            if piece.is_literal or isinstance(piece.value, data.Safe | data.Escaped)
            else budget().made(html.escape(data.as_text(piece.value)))
            for piece in _pieces(source, values)
        )


def render_json(source: Any, values: Values) -> Any:
    """Renders each string in `source`, or parses it if it is the text of an object or a list."""
    with limited():
        if not isinstance(source, str):
            return _render_member(source, values)
        pieces = _pieces(source, values)
        return json_text.assemble(pieces) if json_text.is_json(pieces) else _value(source, pieces)


def _render_member(source: Any, values: Values) -> Any:
    if isinstance(source, list):
        return [_render_member(member, values) for member in source]
    if isinstance(source, dict):
        rendered = {render(k, values): _render_member(v, values) for k, v in source.items()}
        if len(rendered) < len(source):
            raise InvalidError("Two keys of one JSON object render to the same text.")
        return rendered
    if not (isinstance(source, str) and is_template(source)):
        return source
    value = _value(source, _pieces(source, values))
    if not isinstance(value, str):  # it costs nothing here, but is written out in full later
        budget().reserve(data.weight(value))
    return value


def _pieces(source: str, values: Values) -> list[Piece]:
    return sandbox.compiled(source).run(values) if is_template(source) else [Piece(source, True)]


def _value(source: str, pieces: list[Piece]) -> Any:
    if sole_expression(source) is not None:
        value = next(piece.value for piece in pieces if not piece.is_literal)
        if isinstance(value, data.Native | dict | list | tuple):
            return data.plain(value)
    return _text(pieces)


def _text(pieces: list[Piece]) -> str:
    return str(budget().made(operations.join(piece.value for piece in pieces)))


def evaluate(expression: str, values: Values) -> Any:
    """The value itself, which may be shared with `values`."""
    source = f"{{{{ {expression} }}}}"
    with limited():
        template = sandbox.compiled(source)
        if sole_expression(source) is None:
            raise InvalidError(f"{expression[:200]} is not one expression.")
        return data.plain(template.run(values)[0].value)


def sole_expression(source: str) -> str | None:
    """What is between the braces, if `source` is exactly one `{{ ... }}`."""
    source = source.strip()
    return _between_braces(source) if source.startswith("{{") and source.endswith("}}") else None


@lru_cache(maxsize=1024)
def _between_braces(source: str) -> str | None:
    try:
        _, *inner, _ = sandbox.tokens(source)
    except TemplateSyntaxError:
        return source[2:-2].strip()  # so that it fails as an expression, and is not read as prose
    if any(kind == "variable_end" for _, kind, _ in inner):
        return None
    return "".join(text for _, _, text in inner).strip()


def as_reference(text: str) -> str | None:
    """The expression in `text`, whose braces are optional. None if it is plain language."""
    text = text.strip()
    if (sole := sole_expression(text)) is not None:
        return sole
    return text if _MEANT_AS_EXPRESSION.match(text) or _is_expression(text) else None


@lru_cache(maxsize=1024)
def _is_expression(text: str) -> bool:
    try:
        sandbox.tokens(f"{{{{ {text} }}}}")
        parser = Parser(sandbox.ENVIRONMENT, text, state="variable")
        tree = nodes.Output([parser.parse_expression()])
    except (TemplateSyntaxError, RecursionError, ValueError):
        return False
    # A sentence in a script that has no spaces would pass for a name.
    return parser.stream.eos and all(name.name.isascii() for name in tree.find_all(nodes.Name))


def is_true(value: Any) -> bool:
    return not _FALSE.fullmatch(value.strip()) if isinstance(value, str) else bool(value)
