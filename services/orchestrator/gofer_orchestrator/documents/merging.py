"""Joining the answers that a document's parts gave."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gofer_common.data_schema import followed
from gofer_orchestrator.model import UselessModelError

# What only the whole document can meet.
_OF_THE_WHOLE = {
    *("required", "dependentRequired", "minItems", "minProperties", "contains", "minContains"),
    *("minLength", "minimum", "exclusiveMinimum", "uniqueItems", "not", "if", "then", "else"),
}
_NAMED_SCHEMAS = ("properties", "patternProperties", "$defs", "definitions")


@dataclass
class Field:
    """A single value, as each part that had one gave it."""

    path: str
    values: list[Any]


class Merge:
    """Lists are joined in order, and objects key by key."""

    def __init__(self) -> None:
        self._tree: Any = None

    def add(self, answer: Any, continued: list[str]) -> None:
        """`continued` has the paths of the lists whose first entry goes on from the part before."""
        self._tree = _merged(self._tree, answer, "$", continued)

    def disputes(self) -> list[Field]:
        """Equal numbers count too: two parts may each have counted fifty."""
        return [
            field
            for field in _fields(self._tree)
            if any(value != field.values[0] or is_number(value) for value in field.values[1:])
        ]

    def result(self) -> Any:
        return _plain(self._tree)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _merged(old: Any, new: Any, path: str, continued: list[str]) -> Any:
    if new is None or (old is not None and new in ("", [], {})):
        return old
    if old in (None, "", [], {}):
        return new
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {k: _merged(old.get(k), v, f"{path}.{k}", continued) for k, v in new.items()}
    if isinstance(old, list) and isinstance(new, list):
        if path in continued and isinstance(old[-1], dict) and isinstance(new[0], dict):
            return [*old[:-1], _merged(old[-1], new[0], f"{path}[]", continued), *new[1:]]
        return old + new
    if isinstance(old, dict | list) or isinstance(new, dict | list):
        raise UselessModelError(
            f"The document's parts gave {path} in different shapes. Give its type in the schema."
        )
    return Field(path, [*(old.values if isinstance(old, Field) else [old]), new])


def _fields(tree: Any) -> Iterator[Field]:
    if isinstance(tree, Field):
        yield tree
    elif isinstance(tree, dict | list):
        for member in tree.values() if isinstance(tree, dict) else tree:
            yield from _fields(member)


def _plain(tree: Any) -> Any:
    if isinstance(tree, dict):
        return {key: _plain(member) for key, member in tree.items()}
    if isinstance(tree, list):
        return list(map(_plain, tree))
    return tree.values[0] if isinstance(tree, Field) else tree


def without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_nulls(member) for key, member in value.items() if member is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


def lenient(schema: Any) -> Any:
    """The schema that one part's answer must fit, once its nulls are dropped."""
    if isinstance(schema, list):
        return list(map(lenient, schema))
    if not isinstance(schema, dict):
        return schema
    kept: dict[str, Any] = {}
    for key, value in schema.items():
        if key in _NAMED_SCHEMAS and isinstance(value, dict):
            kept[key] = {name: lenient(member) for name, member in value.items()}
        elif key in ("const", "enum"):
            kept[key] = value
        elif key not in _OF_THE_WHOLE:
            kept["anyOf" if key == "oneOf" else key] = lenient(value)
    return kept


def fitted(value: Any, schema: Any, root: Any = None) -> Any:
    """Spells "not given" as the schema does: null, an empty list, or no key."""
    root = root or schema
    schema = followed(schema, root)
    if value is None and schema.get("type") == "array":
        return []
    if isinstance(value, list):
        items = [fitted(item, schema.get("items"), root) for item in value]
        if schema.get("uniqueItems"):
            return list({json.dumps(item, sort_keys=True): item for item in items}.values())
        return items
    if not isinstance(value, dict):
        return value
    required, properties = schema.get("required", []), schema.get("properties", {})
    members = value | {key: None for key in required if key not in value}
    return {
        key: fitted(member, properties.get(key), root)
        for key, member in members.items()
        if member is not None or key in required or _takes_null(properties.get(key), root)
    }


def _takes_null(schema: Any, root: Any) -> bool:
    schema = followed(schema, root)
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return any(_takes_null(option, root) for option in options)
    return "null" in schema.get("type", "null") and None in schema.get("enum", [None])
