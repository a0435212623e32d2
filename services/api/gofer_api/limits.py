"""Limits on every request, applied before a route parses it."""

import asyncio
from urllib.parse import unquote_to_bytes

from fastapi import HTTPException
from fastapi.responses import JSONResponse
from pydantic import JsonValue
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gofer_common import json_input
from gofer_common.errors import InvalidError
from gofer_common.quotas import MB

MAX_BODY_MB = 4
MAX_UPLOAD_MB = 30
MAX_VALUES = 50_000  # each may be a fault, which takes pydantic and FastAPI far more than its bytes
_DATA = ("parameters", "data", "json_definition")  # which are not checked value by value
_FORM_FRAMING = 64 * 1024


class Limits:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
        elif "\0" in scope["path"] or b"\0" in unquote_to_bytes(scope["query_string"]):
            refusal = JSONResponse({"detail": "The address holds a NUL character."}, 422)
            await refusal(scope, receive, send)
        else:
            await self._app(scope, _limited(scope, receive), send)


def _limited(scope: Scope, receive: Receive) -> Receive:
    headers = Headers(scope=scope)
    is_upload = scope["path"].endswith("/upload_file")
    is_form = is_upload or scope["path"].startswith("/pauses/")
    megabytes = MAX_UPLOAD_MB if is_upload else MAX_BODY_MB
    limit = megabytes * MB + (_FORM_FRAMING if is_upload else 0)
    too_large = HTTPException(413, f"The request is larger than the limit of {megabytes} MB.")
    body = bytearray()
    size = 0

    async def limited() -> Message:
        nonlocal size
        if int(headers.get("content-length", 0)) > limit:
            raise too_large
        message = await receive()
        size += len(message.get("body", b""))
        if size > limit:
            raise too_large
        if message["type"] == "http.request" and not is_form:
            body.extend(message.get("body", b""))
            if body and not message.get("more_body"):
                await asyncio.to_thread(_check_json, body, headers.get("content-type", ""))
        return message

    return limited


def _check_json(body: bytearray, content_type: str) -> None:
    if "json" not in content_type.lower():
        raise HTTPException(422, "Send the body as JSON, with `content-type: application/json`.")
    try:
        document = json_input.parse(body, "The body")
    except InvalidError as error:
        # FastAPI hides any other exception that comes from reading a body.
        raise HTTPException(422, str(error)) from None
    if _count(document) > MAX_VALUES:
        raise HTTPException(
            422, f"The body holds more than the limit of {MAX_VALUES:,} values, besides its inputs."
        )


def _count(value: JsonValue) -> int:
    if isinstance(value, dict):
        return 1 + sum(1 if key in _DATA else _count(each) for key, each in value.items())
    return 1 + sum(map(_count, value)) if isinstance(value, list) else 1
