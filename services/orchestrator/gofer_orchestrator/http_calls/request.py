"""A rendered request, which holds placeholders, and the one on the wire, which holds secrets."""

import asyncio
import base64
import html
import json
import re
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from tempfile import TemporaryFile
from typing import Any
from urllib.parse import quote, urlencode

import httpx
from pydantic_core import to_json

from gofer_common.errors import InvalidError
from gofer_common.places import origin
from gofer_common.store import Store
from gofer_common.tables import Artifact
from gofer_orchestrator.http_calls.secrets import PLACEHOLDER, Secrets

FORM = "application/x-www-form-urlencoded"

_DEFAULT_HEADERS = {"accept": "*/*", "accept-encoding": "gzip, deflate", "user-agent": "Gofer"}
# Commands copied from a browser hold these, but they are the client's to set.
_OF_THE_CLIENT = ("content-length", "transfer-encoding", "connection", "accept-encoding")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_percent_encoded = partial(quote, safe="")


def content_type(headers: dict[str, str]) -> str:
    given = (value for name, value in headers.items() if name.lower() == "content-type")
    return next(given, "").partition(";")[0].strip().lower()


@dataclass(frozen=True)
class Rendered:
    method: str
    url: str
    headers: dict[str, str]
    body: Any  # None, text, or a JSON value
    files: dict[str, Artifact]

    async def on_the_wire(self, secrets: Secrets, store: Store, stack: ExitStack) -> httpx.Request:
        """`stack` keeps the files open."""
        url = await secrets.fill(self.url, _percent_encoded)
        headers = httpx.Headers(_DEFAULT_HEADERS, encoding="utf-8")
        for name, value in self.headers.items():
            if name.lower() not in _OF_THE_CLIENT:
                headers[name] = await _header(name, value, secrets)
        try:
            address = httpx.URL(url)
            if origin(str(address)) != secrets.origin:
                raise InvalidError("The URL can be read in two ways. Percent-encode it.")
            if address.userinfo:
                login = base64.b64encode(f"{address.username}:{address.password}".encode()).decode()
                headers.setdefault("authorization", f"Basic {login}")
                secrets.masks.hide(login, "(hidden)")
                address = address.copy_with(userinfo=b"")
            content = await self._content(headers, secrets, store, stack)
            return httpx.Request(self.method, address, headers=headers, **content)
        except (httpx.InvalidURL, UnicodeError) as error:
            cause = secrets.masks.scrub(str(error)).rstrip(".")
            raise InvalidError(f"The request is not valid: {cause}.") from None

    async def _content(
        self, headers: httpx.Headers, secrets: Secrets, store: Store, stack: ExitStack
    ) -> dict[str, Any]:
        kind, body = content_type(self.headers), self.body
        if self.files or (kind == "multipart/form-data" and isinstance(body, dict)):
            headers.pop("content-type", None)  # it must name the boundary
            parts: list[Any] = [(k, (None, await secrets.fill(v))) for k, v in _fields(body or {})]
            for name, artifact in self.files.items():
                file = stack.enter_context(TemporaryFile())  # noqa: SIM115 - the stack closes it
                async for chunk in store.stream(artifact.key):
                    file.write(chunk)
                file.flush()  # httpx takes its length from the file system
                parts.append((name, (artifact.filename, file, artifact.content_type)))
            return {"files": parts}
        if body is None:
            return {}
        if kind == FORM:
            form = body if isinstance(body, str) else urlencode(_fields(body))
            return {"content": await secrets.fill(form, _percent_encoded)}
        if isinstance(body, str):
            headers.setdefault("content-type", "text/plain; charset=utf-8")
            return {"content": await secrets.fill(body, _writer(kind))}
        headers.setdefault("content-type", "application/json")
        text = (await asyncio.to_thread(to_json, body)).decode()
        return {"content": await secrets.fill(text, _writer("json"))}


def _writer(kind: str) -> Callable[[str], str]:
    if "json" in kind:
        return lambda secret: json.dumps(secret)[1:-1]
    return html.escape if is_markup(kind) else str


def is_markup(kind: str) -> bool:
    return kind.endswith(("xml", "html"))


async def _header(name: str, value: str, secrets: Secrets) -> str:
    filled = (await secrets.fill(value)).strip()
    if _CONTROL.search(filled):
        raise InvalidError(f"The header {name} would hold a line break or a control character.")
    if name.lower() == "cookie" and (whole := PLACEHOLDER.fullmatch(value)):
        for cookie in re.findall(r"=([^;]{12,})", filled):  # a server may repeat them one by one
            secrets.masks.hide(cookie, whole[0])
    return filled


def _fields(body: Any) -> list[tuple[str, str]]:
    """A list repeats its field."""
    if not isinstance(body, dict):
        raise InvalidError("The body of a form must be an object.")
    return [
        (name, each if isinstance(each, str) else "" if each is None else to_json(each).decode())
        for name, value in body.items()
        for each in (value if isinstance(value, list) else [value])
    ]
