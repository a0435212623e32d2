"""The shape of a task's output: a JSON Schema, an example of the data, or a description."""

import json
from datetime import datetime
from difflib import get_close_matches
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

import regex
from jsonschema import Draft202012Validator, FormatChecker, SchemaError, ValidationError
from jsonschema.exceptions import best_match
from jsonschema.protocols import Validator
from jsonschema.validators import validator_for
from pydantic import JsonValue
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from gofer_common import json_input, schema_limits
from gofer_common.errors import InvalidError

MAX_CHARS = 100_000
_MAX_VIOLATIONS = 20
_MESSAGE_CHARS = 300

_TYPES = ("string", "number", "integer", "boolean", "array", "object", "null")
# What an example may write in place of a value.
TYPE_WORDS: dict[str, dict[str, Any]] = {name: {"type": name} for name in _TYPES} | {
    "str": {"type": "string"},
    "float": {"type": "number"},
    "int": {"type": "integer"},
    "bool": {"type": "boolean"},
    "list": {"type": "array"},
    "date": {"type": "string", "format": "date"},
}
_KEYWORDS = {
    *Draft202012Validator.VALIDATORS,
    *("title", "description", "default", "examples", "example", "nullable", "definitions"),
}
_SURE_KEYWORDS = {"$schema", "$ref", "$defs", "anyOf", "oneOf", "allOf"}

_FORMATS = FormatChecker()
# jsonschema checks these two only with further packages.
_FORMATS.checks("date-time", ValueError)(
    lambda value: not isinstance(value, str) or bool(datetime.fromisoformat(value))
)
_FORMATS.checks("uri", ValueError)(
    lambda value: not isinstance(value, str) or bool(urlsplit(value).scheme)
)
_PATTERNS = FormatChecker(())
_PATTERNS.checks("regex", (regex.error, ValueError))(
    lambda value: not isinstance(value, str) or bool(schema_limits.compiled(value))
)
_TOO_SLOW = f"takes more than {schema_limits.MAX_CPU_S} s to check; simplify its patterns and $refs"


def normalize(value: JsonValue) -> JsonValue:
    """None, a valid JSON Schema, or a description. Normalizing twice changes nothing."""
    if len(json.dumps(value, ensure_ascii=False)) > MAX_CHARS:
        raise InvalidError(f"The schema is longer than the limit of {MAX_CHARS:,} characters.")
    if isinstance(value, str):
        if not value.lstrip().startswith(("{", "[")):
            return value.strip() or None
        value = json_input.parse(value, "The schema")
    if value is None or value == {}:
        return None
    if not isinstance(value, dict | list):
        raise InvalidError(
            f"The schema must be a JSON Schema, an example or a description, not {value!r}."
        )
    # A lone "type" that names no type is far likelier a typo than an example.
    lone_type = isinstance(value, dict) and value.keys() == {"type"}
    schema: Any = value if lone_type or _is_schema(value) else _from_example(value)
    try:
        with schema_limits.limited():
            _check(schema)
        _errors(schema, None)
    except TimeoutError:
        raise InvalidError(f"The schema {_TOO_SLOW}.") from None
    except RecursionError:
        raise InvalidError(
            "The schema is nested too deeply, or refers to itself without end."
        ) from None
    except ValueError as error:
        raise InvalidError(f"The schema's $id or $schema is not a URI: {error}.") from None
    return schema  # type: ignore[no-any-return]


def violations(schema: JsonValue, data: JsonValue, extra_s: float = 0) -> list[str]:
    """Where `data` breaks a schema that `normalize` returned. A description asks for nothing."""
    if not isinstance(schema, dict):
        return []
    try:
        errors = [best_match([error]) for error in _errors(schema, data, extra_s)]
    except TimeoutError:
        return [f"$: the schema {_TOO_SLOW}"]
    except (InvalidError, regex.error) as error:  # older drafts leave some patterns unchecked
        return [f"$: a pattern of the schema can't be used: {error}"]
    except RecursionError:
        return ["$: the schema refers to itself without end"]
    return [
        f"{json_input.place(error.absolute_path)}: {_shorten(error.message)}" for error in errors
    ]


def followed(schema: Any, root: Any) -> dict[str, Any]:
    """What a part of `root` points to with `$ref`, or else that part. Empty if it is no object."""
    if isinstance(schema, dict) and "$ref" in schema:
        draft = specification_with(_dialect(root).META_SCHEMA["$schema"])
        try:
            resolver = Registry().resolver_with_root(draft.create_resource(root))
            schema = resolver.lookup(schema["$ref"]).contents
        except Unresolvable:  # it is relative to an inner $id
            return {}
    return schema if isinstance(schema, dict) else {}


def _is_schema(value: JsonValue) -> bool:
    """Examples have keys such as "type", "title" and "items" too, so the values decide."""
    if not isinstance(value, dict):
        return False
    if value.keys() & _SURE_KEYWORDS:
        return True
    if len(value) > 1 and all(_type_word(member) for member in value.values()):
        return False
    declared, properties = value.get("type"), value.get("properties")
    names = declared if isinstance(declared, list) else [declared]
    if "object" in names or "array" in names:
        return True
    if isinstance(properties, dict) and any(map(_is_schema, properties.values())):
        return True
    if not all(key in _KEYWORDS or key.startswith("x-") for key in value):
        return False
    return (
        any(name in _TYPES for name in names)
        or isinstance(value.get("enum"), list)
        or _is_schema(value.get("items"))
        or ("type" in value and isinstance(properties, dict))
        or ("type" in value and isinstance(value.get("required"), list))
    )


def _type_word(value: JsonValue) -> dict[str, Any] | None:
    return TYPE_WORDS.get(value.lower()) if isinstance(value, str) else None


def _from_example(example: JsonValue) -> dict[str, Any]:
    if isinstance(example, dict):
        if _is_schema(example):
            return example
        fields = {key: _field(member) for key, member in example.items()}
        return {"type": "object", "properties": fields, "required": list(fields)}
    if isinstance(example, list):
        kinds = list({json.dumps(kind): kind for kind in map(_from_example, example)}.values())
        items = {"anyOf": kinds} if len(kinds) > 1 else next(iter(kinds), {})
        return {"type": "array", "items": items}
    if isinstance(example, str):
        # Several words may describe a value of any type, as in "the total, in cents".
        sample = {"description": example} if " " in example else {"type": "string"}
        return _type_word(example) or sample
    if example is None:
        return {}
    return {"type": "boolean" if isinstance(example, bool) else "number"}


def _field(example: JsonValue) -> dict[str, Any]:
    """A page may lack a value, and null is better than an invented one."""
    schema = _from_example(example)
    if isinstance(example, dict | list) or schema.get("type") in (None, "null"):
        return schema
    return schema | {"type": [schema["type"], "null"]}


def _dialect(schema: dict[str, Any]) -> type[Validator]:
    if not isinstance(schema.get("$schema"), str):
        return Draft202012Validator
    return validator_for(schema, default=Draft202012Validator)


def _errors(schema: dict[str, Any], data: JsonValue, extra_s: float = 0) -> list[ValidationError]:
    with schema_limits.limited(extra_s):
        # An empty registry: by default, jsonschema would fetch a remote `$ref`.
        validator = _dialect(schema)(
            schema_limits.watched(schema), registry=Registry(), format_checker=_FORMATS
        )
        return list(islice(validator.iter_errors(data), _MAX_VIOLATIONS))


def _check(schema: dict[str, Any]) -> None:
    dialect = _dialect(schema)
    _check_keywords(dialect, schema)
    draft = specification_with(dialect.META_SCHEMA["$schema"])
    root = draft.create_resource(schema)
    pending = [(root, Registry().resolver_with_root(root))]
    seen = {id(schema)}
    while pending:
        resource, resolver = pending.pop()
        if not isinstance(resource.contents, dict):
            continue
        _check_spelling(resource.contents)
        found = [(part, resolver.in_subresource(part)) for part in resource.subresources()]
        for keyword in resource.contents.keys() & {"$ref", "$dynamicRef"}:
            reference = resource.contents[keyword]
            try:
                target = resolver.lookup(reference)
            except (Unresolvable, ValueError, TypeError):
                raise InvalidError(
                    f"The schema's {keyword} {reference!r} points to nothing within the schema. "
                    "Remote references are not fetched."
                ) from None
            if id(target.contents) not in seen:
                _check_keywords(dialect, target.contents, f"What {reference!r} points to")
            found.append((draft.create_resource(target.contents), target.resolver))
        pending += [pair for pair in found if id(pair[0].contents) not in seen]
        seen.update(id(part.contents) for part, _ in found)


def _check_keywords(dialect: type[Validator], schema: Any, what: str = "The schema") -> None:
    try:
        dialect.check_schema(schema, format_checker=_PATTERNS)  # type: ignore[call-arg]
    except SchemaError as error:
        fault = _shorten(error.message)
        if error.validator == "anyOf" and error.absolute_path[-1] == "type":
            fault = f"{_shorten(repr(error.instance))} is not one of {', '.join(_TYPES)}"
        place = json_input.place(error.absolute_path)
        raise InvalidError(f"{what} is not valid at {place}: {fault}.") from None


def _check_spelling(schema: dict[str, Any]) -> None:
    """JSON Schema ignores unknown keywords, so a typo in one of these would allow any output."""
    absent = [keyword for keyword in ("properties", "required", "items") if keyword not in schema]
    for key in schema.keys() - _KEYWORDS:
        if meant := get_close_matches(key, absent, cutoff=0.84):
            raise InvalidError(f"The schema has the keyword {key!r}; did you mean {meant[0]!r}?")


def _shorten(message: str) -> str:
    """Messages quote the value first and give the reason last."""
    half = _MESSAGE_CHARS // 2
    return message if len(message) <= _MESSAGE_CHARS else f"{message[:half]}…{message[-half:]}"
