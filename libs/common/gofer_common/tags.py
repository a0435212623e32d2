"""A tag is a label such as `urgent`, or a key with its one value, such as `env:prod`."""

from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import JsonValue

from gofer_common.errors import InvalidError

MAX_TAGS = 50
_MAX_CHARS = 128


@dataclass(frozen=True)
class Tag:
    """Commas, and a colon in a key or label, would be ambiguous in a filter."""

    key: str | None
    value: str

    def __post_init__(self) -> None:
        name = self.value if self.key is None else self.key
        fit = all(
            0 < len(part) <= _MAX_CHARS and part == part.strip() and part.isprintable()
            for part in (name, self.value)
        )
        if (
            not fit
            or "," in str(self)
            or ":" in name
            or "/" in (self.key or "")
            or self.value == "*"
        ):
            raise InvalidError(
                f"{str(self)[:_MAX_CHARS]!r} is not a tag. Write `label` or `key:value`, each part "
                f"of 1 to {_MAX_CHARS} characters, with no comma, and no slash in a key."
            )

    def __str__(self) -> str:
        return self.value if self.key is None else f"{self.key}:{self.value}"

    @property
    def slot(self) -> tuple[str | None, str]:
        """A tag replaces the one in the same slot."""
        return self.key, self.value if self.key is None else ""


def parse(text: str) -> Tag:
    key, colon, value = text.partition(":")
    return Tag(key.strip(), value.strip()) if colon else Tag(None, text.strip())


def from_file(written: JsonValue) -> list[Tag]:
    """A list of `label`, `key:value` or `{key, value}`, or a mapping of keys to values."""
    found: list[Tag] = []
    for entry in written if isinstance(written, list) else [written]:
        if isinstance(entry, dict) and "value" in entry:
            key = entry.get("key")
            found.append(Tag(None if key is None else _text(key), _text(entry["value"])))
        elif isinstance(entry, dict):
            found += [Tag(key, _text(value)) for key, value in entry.items()]
        else:
            found.append(parse(_text(entry)))
    return distinct(found)


def distinct(tags: Iterable[Tag]) -> list[Tag]:
    by_slot: dict[tuple[str | None, str], Tag] = {}
    for tag in tags:
        if by_slot.setdefault(tag.slot, tag) != tag:
            raise InvalidError(f"The tag key {tag.key} is given two values; it can have one.")
    if len(by_slot) > MAX_TAGS:
        raise InvalidError(f"An agent or a run can have at most {MAX_TAGS} tags.")
    return list(by_slot.values())


def _text(value: JsonValue) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InvalidError("A tag is text, such as `urgent` or `env:prod`. Put it in quotes.")
    return str(value).strip()
