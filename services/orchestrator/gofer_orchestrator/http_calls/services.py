"""Calling a hosted service: its client, its address, and trying again while it is busy."""

import asyncio
import random
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

import httpx
from pydantic_core import from_json

from gofer_common import config
from gofer_common.egress.client import chunks, guarded_client
from gofer_common.errors import GoferError
from gofer_common.http_headers import seconds_to_wait
from gofer_common.platform import Platform
from gofer_common.tables import now

T = TypeVar("T")

# The request left, and no whole answer came.
BROKEN = (httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError)
MAX_ANSWER_BYTES = 40 * 1024**2
_SILENCE_S = 120
_LONGEST_PAUSE_S = 64


class ServiceError(GoferError):
    """A third party's service said no."""

    category = "service"


class BusyError(ServiceError):
    """It may say yes later."""

    category = "service_busy"
    pause_s: float | None = None


def refusal(response: httpx.Response, message: str, busy: bool = False) -> ServiceError:
    if not (busy or response.status_code in (429, 500, 502, 503, 504)):
        return ServiceError(message)
    error = BusyError(message)
    error.pause_s = seconds_to_wait(response.headers.get("retry-after", ""), now())
    return error


async def patiently(call: Callable[[], Awaitable[T]], tries: int = 4) -> T:
    """`call` must be safe to repeat after a BusyError or a broken connection."""
    for attempt in range(tries - 1):
        pause_s = 2**attempt + random.random()
        try:
            return await call()
        except BusyError as error:
            pause_s = pause_s if error.pause_s is None else error.pause_s
        except BROKEN:
            pass
        await asyncio.sleep(min(pause_s, _LONGEST_PAUSE_S))
    return await call()


@asynccontextmanager
async def client_for(platform: Platform, what: str) -> AsyncIterator[httpx.AsyncClient]:
    async with guarded_client(platform, what) as client:
        client.timeout = httpx.Timeout(_SILENCE_S)
        yield client


async def call(client: httpx.AsyncClient, method: str, url: str, **options: Any) -> httpx.Response:
    """The whole answer, within a limit. Redirects are not followed."""
    async with client.stream(method, url, **options) as response:
        parts = [chunk async for chunk in chunks(response, MAX_ANSWER_BYTES)]
    headers = {k: v for k, v in response.headers.items() if k != "content-encoding"}
    return httpx.Response(
        response.status_code, headers=httpx.Headers(headers, "utf-8"), content=b"".join(parts)
    )


async def json_object(response: httpx.Response) -> dict[str, Any]:
    """Empty if the answer is anything else, such as a proxy's error page."""
    with suppress(ValueError):
        found = await asyncio.to_thread(from_json, response.content, allow_inf_nan=False)
        if isinstance(found, dict):
            return found
    return {}


async def base_url(platform: Platform, setting: str) -> str | None:
    """Where the operator has put a service instead of its usual address."""
    row = (await config.current(platform.db)).get(setting)
    return row.value.rstrip("/") if row else None
