"""Whether this api can serve."""

import asyncio
from collections.abc import Awaitable

import nats.errors
from fastapi import APIRouter
from sqlalchemy import text

from gofer_api.context import AppPlatform
from gofer_common.errors import UnavailableError

_DEADLINE_S = 2

router = APIRouter(tags=["health"])


@router.get("/healthz")
async def health(platform: AppPlatform) -> dict[str, str]:
    """200 when the database and the bus answer; otherwise 503, naming the one that doesn't."""

    async def ping() -> None:
        if not platform.bus.connection.is_connected:  # or `flush` would wait for a reconnection
            raise nats.errors.ConnectionReconnectingError
        await platform.bus.connection.flush()

    await _probe("PostgreSQL", platform.db.execute(text("SELECT 1")))
    await _probe("NATS", ping())
    return {"status": "ok"}


async def _probe(server: str, answer: Awaitable[object]) -> None:
    try:
        await asyncio.wait_for(answer, _DEADLINE_S)
    except Exception as error:  # whatever the driver raises, the server isn't serving
        raise UnavailableError(f"{server} doesn't answer ({type(error).__name__}).") from None
