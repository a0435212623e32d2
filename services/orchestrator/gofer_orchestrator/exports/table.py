"""Finds the rows in some data, and gives each column one type. No value is changed silently."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from gofer_common.data_schema import followed
from gofer_common.errors import InvalidError
from gofer_common.spreadsheet_text import NUMBER
from gofer_orchestrator.compact import compact

Kind = Literal["string", "integer", "number", "boolean", "date", "any"]

MAX_CELLS = 50_000_000
_VERDICT = {"status", "failure_reason", "failure_category", "errors"}
_KINDS: tuple[Kind, ...] = ("string", "integer", "number", "boolean")


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    values: list[Any]


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    row_count: int
    omitted: list[str]  # the fields of the data that the schema doesn't list
    failures: list[dict[str, Any]]  # the items that are a failed block's output, and so no row


def as_text(value: Any) -> str:
    return str(value) if isinstance(value, str | date) else compact(value)


def build(data: Any, schema: Any) -> Table:
    data = _unwrapped(data)
    fields, wrapper = _fields(schema, data)
    failures: list[dict[str, Any]] = []
    if "failure_reason" not in fields:  # else the table is meant to report them
        data, failures = _without_failures(data)
    rows = _rows(data, fields, wrapper)
    present = list(dict.fromkeys(name for row in rows for name in row))
    if fields and present and not fields.keys() & present:
        raise InvalidError(
            f"The data has none of the schema's columns. It has {', '.join(present[:20])[:500]}."
        )
    names = list(fields) or present
    if len(names) * len(rows) > MAX_CELLS:
        raise InvalidError(f"The table has more than the limit of {MAX_CELLS:,} cells.")
    columns = [_column(name, fields.get(name, "any"), rows) for name in names]
    omitted = [name for name in present if fields and name not in fields]
    return Table(columns, len(rows), omitted, failures)


def _has_failed(item: Any) -> bool:
    is_verdict = isinstance(item, dict) and item.keys() >= _VERDICT
    return is_verdict and item["status"] in ("failed", "terminated", "timed_out", "canceled")


def _without_failures(data: Any) -> tuple[Any, list[dict[str, Any]]]:
    items = data if isinstance(data, list) else [data]
    failures = [
        {"item": number, "failure_reason": item["failure_reason"]}
        for number, item in enumerate(items, 1)
        if _has_failed(item)
    ]
    if not failures:
        return data, []
    if len(failures) == len(items):
        raise InvalidError(f"The block that gives the data failed: {failures[0]['failure_reason']}")
    return [item for item in items if not _has_failed(item)], failures


def _unwrapped(data: Any) -> Any:
    """A browser block's output holds its data."""
    if not isinstance(data, dict) or _has_failed(data):
        return data
    return data.get("extracted_information", data)


def _fields(schema: Any, data: Any) -> tuple[dict[str, Kind], str | None]:
    """The columns, and the field that holds the rows if the data is like `{"orders": [...]}`."""
    properties, wrapper = _row_schema(schema, schema).get("properties", {}), None
    if len(properties) == 1 and "items" not in _resolved(schema, schema):
        [(name, only)] = properties.items()
        inner = _row_schema(only, schema).get("properties")
        if inner and "items" in _resolved(only, schema):
            properties, wrapper = inner, name
    if isinstance(data, dict) and len(data) == 1 and not data.keys() & properties.keys():
        wrapper = next((name for name, value in data.items() if _is_rows(value)), wrapper)
    return {name: _kind(_resolved(each, schema)) for name, each in properties.items()}, wrapper


def _is_rows(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) for each in value)


def _row_schema(schema: Any, root: Any) -> dict[str, Any]:
    found = _resolved(schema, root)
    return _resolved(found["items"], root) if "items" in found else found


def _resolved(schema: Any, root: Any, depth: int = 0) -> dict[str, Any]:
    """Past a `$ref`, and past a choice between one type and null."""
    if not isinstance(schema, dict) or depth > 20:
        return {}
    if "$ref" in schema:
        return _resolved(followed(schema, root), root, depth + 1)
    choices = schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf") or []
    real = [each for each in choices if each != {"type": "null"}]
    return _resolved(real[0], root, depth + 1) if len(real) == 1 else schema


def _kind(schema: dict[str, Any]) -> Kind:
    declared = schema.get("type")
    types = [t for t in (declared if isinstance(declared, list) else [declared]) if t != "null"]
    if types == ["string"] and schema.get("format") == "date":
        return "date"
    return next((kind for kind in _KINDS if types == [kind]), "any")


def _rows(data: Any, fields: dict[str, Kind], wrapper: str | None) -> list[dict[str, Any]]:
    if not isinstance(data, dict | list):
        raise InvalidError(f"The data must be a list of rows, not {as_text(data)[:60]!r}.")
    rows: list[dict[str, Any]] = []
    for item in data if isinstance(data, list) else [data]:
        item = _unwrapped(item)
        if isinstance(item, dict) and wrapper in item:
            item = item[wrapper] or []
        if isinstance(item, dict):
            rows.append(item)
        elif _is_rows(item):  # the pages of a table
            rows += item
        elif not isinstance(item, list) and len(fields) <= 1:
            rows.append({next(iter(fields), "value"): item})
        elif isinstance(item, list) and len(item) == len(fields):
            rows.append(dict(zip(fields, item, strict=True)))
        else:
            raise InvalidError(
                f"Row {len(rows) + 1} is neither an object nor a list with a value for each of "
                "the schema's columns."
            )
    return rows


def _column(name: str, kind: Kind, rows: list[dict[str, Any]]) -> Column:
    values = [row.get(name) for row in rows]
    if kind == "any":
        return Column(name, kind, values)
    for index, value in enumerate(values):
        try:
            values[index] = _typed(value, kind)
        except ValueError:
            raise InvalidError(
                f"Row {index + 1} has {as_text(value)[:60]!r} in {name}, which can't be written as "
                f"the type {kind} without loss. Make that column a string to keep it as it is."
            ) from None
    return Column(name, kind, values)


def _typed(value: Any, kind: Kind) -> Any:
    if value is None or kind == "string":
        return None if value is None else as_text(value)
    if isinstance(value, str):
        if not (text := value.strip()):
            return None
        if kind == "date" and re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            return date.fromisoformat(text)
        value = _parsed(text)
    if kind == "boolean" and isinstance(value, bool):
        return value
    if kind in ("integer", "number") and type(value) in (int, float):
        if type(value) is int or (kind == "number" and math.isfinite(value)):
            return value
        if value.is_integer():
            return int(value)
    raise ValueError


def _parsed(text: str) -> Any:
    if not NUMBER.fullmatch(text):
        return {"true": True, "false": False}.get(text.lower())
    with suppress(ValueError):
        return int(text)
    return float(text) if Decimal(repr(float(text))) == Decimal(text) else None
