"""Which of the drivers' errors mean that a server is away or full, rather than a bug."""

import asyncio
import errno
from collections.abc import Awaitable, Callable
from time import monotonic

from minio.error import S3Error, ServerError
from sqlalchemy.exc import DBAPIError
from urllib3.exceptions import HTTPError

from gofer_common.errors import UnavailableError

_DISK_FULL = "53100"
_AWAY = ("08", "53", "57P")  # SQLSTATEs: no connection, out of resources, stopping or starting
_AGAIN_S = 0.5
_STORE_FULL = "XMinioStorageFull"


def explain(error: BaseException) -> UnavailableError | None:
    """Without the driver's own words, which may quote a row."""
    state = getattr(getattr(error, "orig", error), "sqlstate", None) or ""
    if state == _DISK_FULL:
        cause = "PostgreSQL's disk is full."
    elif state.startswith(_AWAY) or (
        isinstance(error, DBAPIError) and error.connection_invalidated
    ):
        cause = "PostgreSQL is away."
    elif isinstance(error, S3Error) and error.code == _STORE_FULL:
        cause = "The store's disk is full."
    elif isinstance(error, HTTPError | ServerError):
        cause = "The store is away."
    elif isinstance(error, OSError) and error.errno == errno.ENOSPC:
        cause = "The disk is full."
    elif isinstance(error, ConnectionError):
        cause = "One of Gofer's servers is away."
    else:
        return None
    return UnavailableError(cause)


async def outlast(work: Callable[[], Awaitable[object]], limit_s: float) -> None:
    """Do `work` again while a part of Gofer is away."""
    deadline = monotonic() + limit_s
    while True:
        try:
            await work()
            return
        except Exception as error:
            is_outage = isinstance(error, UnavailableError) or explain(error)
            if not is_outage or monotonic() > deadline:
                raise
        await asyncio.sleep(_AGAIN_S)
