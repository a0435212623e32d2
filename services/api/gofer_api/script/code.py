"""Writing Python. Text from a user or a page goes in only by `repr`."""

from dataclasses import dataclass

_WIDTH = 100
_INDENT = "    "


@dataclass(frozen=True)
class Code:
    """An expression, where a value would be quoted."""

    text: str

    def __repr__(self) -> str:
        return self.text


def call(function: str, /, *arguments: object, **options: object) -> Code:
    """Options that are empty or false are the function's defaults, and are left out."""
    parts = [*map(repr, arguments), *(f"{k}={v!r}" for k, v in options.items() if v)]
    return _enclosed(f"{function}(", parts, ")")


def literal(value: object) -> Code:
    """Written even where it is empty, and over several lines if it is long."""
    if isinstance(value, dict):
        return _enclosed("{", [f"{key!r}: {literal(each)}" for key, each in value.items()], "}")
    if isinstance(value, list):
        return _enclosed("[", [literal(each).text for each in value], "]")
    return Code(repr(value))


def block(opening: str, lines: list[str]) -> str:
    return "\n".join([f"{opening}:", *map(_indented, lines)])


def _enclosed(opening: str, parts: list[str], closing: str) -> Code:
    line = f"{opening}{', '.join(parts)}{closing}"
    if not parts or ("\n" not in line and len(line) <= _WIDTH - 4 * len(_INDENT)):
        return Code(line)
    return Code("\n".join([opening, *(_indented(f"{part},") for part in parts), closing]))


def _indented(code: str) -> str:
    return _INDENT + code.replace("\n", f"\n{_INDENT}")
