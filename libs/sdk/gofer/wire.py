"""What both clients do without waiting: writing requests, reading failures, timing retries."""

import random
import time
from collections.abc import Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from ipaddress import ip_address
from typing import Any
from urllib.parse import quote

import httpx
from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from gofer import errors
from gofer.models.agents import Definition, Fault

_FIRST_PAUSE_S = 0.25
_LONGEST_PAUSE_S = 60
_ERRORS: dict[int, type[errors.GoferError]] = {
    **dict.fromkeys((400, 413, 422), errors.InvalidError),
    **dict.fromkeys((401, 403), errors.AccessError),
    402: errors.BudgetError,
    404: errors.NotFoundError,
    409: errors.ConflictError,
    429: errors.RateLimitError,
}


def segment(name: str) -> str:
    """An id, as one part of a path."""
    if name in ("", ".", ".."):  # it would name another route
        raise errors.InvalidError(f"{name!r} is not an id.", 422)
    return quote(name, safe="")


def agent_file(definition: Definition) -> dict[str, Definition]:
    return {"yaml_definition" if isinstance(definition, str) else "json_definition": definition}


def is_type(schema: object) -> bool:
    """Such as a Pydantic model or `list[Invoice]`, and not JSON."""
    return not (schema is None or isinstance(schema, dict | list | str))


def json_schema(schema: Any) -> Any:
    return TypeAdapter(schema).json_schema() if is_type(schema) else schema


def encoded(options: dict[str, Any]) -> dict[str, Any]:
    """httpx's arguments, with dates and models as JSON, and no unset query parameter."""
    params = to_jsonable_python(options.get("params", {}))
    return options | {
        "json": to_jsonable_python(options.get("json"), fallback=dict),
        "params": {name: value for name, value in params.items() if value is not None} or None,
    }


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def error_of(response: httpx.Response) -> errors.GoferError:
    status = response.status_code
    with suppress(ValueError, LookupError, TypeError):
        if status == 400:
            failed, body = errors.ActionError(_message(response), status), response.json()
            failed.run_id, failed.failure_category = body["run_id"], body["failure_category"]
            return failed
    kind = _ERRORS.get(status, errors.ServerError if status >= 500 else errors.GoferError)
    return kind(_message(response), status, _faults(response), _retry_after_s(response))


def pause_s(error: errors.GoferError, request: httpx.Request, retries: int) -> float | None:
    """How long to wait before sending it again. None if that is useless, or might do it twice."""
    status, asked_s = error.status_code, error.retry_after_s
    not_begun = (
        isinstance(error.__cause__, httpx.ConnectError | httpx.ConnectTimeout | httpx.PoolTimeout)
        or status == 429
        or (status == 503 and asked_s is not None)
    )
    repeatable = request.method in ("GET", "PUT") or "idempotency-key" in request.headers
    if not (not_begun or (repeatable and status in (None, 408, 502, 503, 504))):
        return None
    if asked_s is not None:
        return asked_s if asked_s <= _LONGEST_PAUSE_S else None
    return min(_FIRST_PAUSE_S * 2.0**retries, _LONGEST_PAUSE_S) * random.uniform(0.75, 1)


class EventReader:
    """Server-sent events. Not by `iter_lines`, which also splits on Unicode's separators."""

    def __init__(self) -> None:
        self._pending: list[str] = []  # the last event may be 100 MB long, so it is joined once
        self._fields: dict[str, str] = {}

    def feed(self, text: str) -> Iterator[dict[str, str]]:
        *ends, rest = text.split("\n")
        for end in ends:
            name, _, value = "".join([*self._pending, end]).removesuffix("\r").partition(": ")
            self._pending.clear()
            if name or value:
                self._fields[name] = value
                continue
            if "data" in self._fields:
                yield self._fields
            self._fields = {}
        self._pending.append(rest)


def _retry_after_s(response: httpx.Response) -> float | None:
    text = response.headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0, float(text))
    with suppress(ValueError):
        return max(0, parsedate_to_datetime(text).timestamp() - time.time())
    return None


def _faults(response: httpx.Response) -> list[Fault]:
    with suppress(ValueError, LookupError, TypeError):
        return [
            Fault(place=f["place"], line=f["line"], message=f["msg"], suggestion=f["suggestion"])
            for f in response.json()["detail"]
        ]
    return []


def _message(response: httpx.Response) -> str:
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        body = response.json()
        detail = body.get("detail") or body["error"]
        if isinstance(detail, str):
            return detail
        return "; ".join(
            f"{'.'.join(map(str, f['loc'][1:] or f['loc']))}: {f['msg']}" for f in detail
        )
    return f"{response.url} answered {response.status_code} {response.reason_phrase}."
