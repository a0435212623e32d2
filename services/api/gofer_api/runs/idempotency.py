"""`Idempotency-Key`: a request that is sent again gets the run that it started the first time.

The key is a unique column of the run's own row, so no crash or race can part the two.
"""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Header, Request, Response
from sqlalchemy.exc import IntegrityError
from starlette.exceptions import HTTPException

from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_api.wire import RawJson
from gofer_common import run_view
from gofer_common.db import owned
from gofer_common.errors import GoferError, InvalidError
from gofer_common.platform import Platform
from gofer_common.tables import Run

REPLAYED = {"idempotent-replayed": "true"}

Key = Annotated[
    str | None,
    Header(
        alias="idempotency-key",
        pattern=r"^[ -~]{1,255}$",
        description="The same key and request give the same run, for as long as that is kept.",
    ),
]


class RepeatedError(Exception):
    """The request has started `run` already."""

    def __init__(self, run: Run) -> None:
        self.run = run


@dataclass(frozen=True)
class _Claim:
    org_id: str
    key: str
    digest: str

    async def refuse_repeat(self, platform: Platform) -> None:
        run = await platform.db.first(
            owned(Run, self.org_id).where(Run.idempotency_key == self.key)
        )
        if run and run.request_digest != self.digest:
            raise InvalidError(
                f"This Idempotency-Key started {run.id}, with a different request. Send that "
                "request unchanged, or use a new key."
            )
        if run:
            raise RepeatedError(run)


_CLAIM = ContextVar[_Claim | None]("idempotency", default=None)


@asynccontextmanager
async def once(
    request: Request, platform: Platform, org_id: str, key: str | None
) -> AsyncIterator[None]:
    """Raises RepeatedError in place of starting a second run inside it."""
    if key is None:
        yield
        return
    claim = _Claim(org_id, key, await _digest(request, platform))
    await claim.refuse_repeat(platform)
    token = _CLAIM.set(claim)
    try:
        yield
    except (IntegrityError, GoferError, HTTPException):
        await claim.refuse_repeat(platform)  # its twin may have taken the key, or the last place
        raise
    finally:
        _CLAIM.reset(token)


def mark(run: Run) -> None:
    if claim := _CLAIM.get():
        run.idempotency_key, run.request_digest = claim.key, claim.digest


async def _for_a_route(
    request: Request, caller: Caller, platform: AppPlatform, key: Key = None
) -> AsyncIterator[None]:
    async with once(request, platform, caller.org_id, key):
        yield


ONCE = [Depends(_for_a_route, scope="function")]  # for a route that answers with the run


async def answer_again(request: Request, error: Exception) -> Response:
    assert isinstance(error, RepeatedError)
    view = await run_view.as_json(request.app.state.context.platform, error.run)
    return RawJson(view, headers=REPLAYED)


async def _digest(request: Request, platform: Platform) -> str:
    """Keyed, since a body may hold a password that could be guessed from a plain hash."""
    steps = request.headers.get("x-max-steps-override")
    place = json.dumps([request.scope["route"].name, request.path_params, steps]).encode()
    body = await asyncio.to_thread(_canonical, await request.body())
    return platform.settings.keyed_digest(b"idempotency" + place + body).hex()


def _canonical(body: bytes) -> bytes:
    with suppress(ValueError):
        return json.dumps(json.loads(body), sort_keys=True).encode()
    return body
