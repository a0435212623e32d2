"""Serving HTTP inside a service's own event loop."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import uvicorn

from gofer_common.errors import ConflictError


@asynccontextmanager
async def listening(who: str, app: Any, host: str, port: int, **given: Any) -> AsyncIterator[None]:
    options = uvicorn.Config(
        app,
        lifespan="off",
        log_config=None,
        access_log=False,  # signed links are in the query
        server_header=False,
        **given,
    )
    options.load()
    # The steps of `Server.serve`, without its signal handlers: those belong to the host process.
    server = uvicorn.Server(options)
    server.lifespan = options.lifespan_class(options)
    await server.startup([_listen(who, host, port)])
    ticking = asyncio.create_task(server.main_loop())
    try:
        yield
    finally:
        ticking.cancel()
        await server.shutdown()


def _listen(who: str, host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise ConflictError(f"{who} can't listen on {host}:{port} ({cause}).") from None
    # asyncio doesn't set this on a socket that it is handed, and each reply would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
