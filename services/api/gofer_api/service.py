"""The service's entry point."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn

from gofer_api.app import create_app
from gofer_api.context import Context
from gofer_common import config, temporal, tunnel
from gofer_common.errors import ConflictError
from gofer_common.platform import Platform

_DRAIN_S = 3
# Longer than clients keep an idle connection, so that none sends on one that is being closed.
_KEEP_ALIVE_S = 75


@asynccontextmanager
async def serve(platform: Platform) -> AsyncIterator[None]:
    await config.load_environment(platform)
    context = Context(platform, await temporal.connect(platform.settings))
    options = uvicorn.Config(
        create_app(context),
        lifespan="off",
        ws="websockets-sansio",
        ws_max_size=tunnel.MAX_BYTES,
        ws_per_message_deflate=False,  # frames are JPEG already
        log_config=None,
        access_log=False,  # signed links are in the query
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_S,
        timeout_graceful_shutdown=_DRAIN_S,
    )
    options.load()
    # The steps of `Server.serve`, without its signal handlers: those belong to the host process.
    server = uvicorn.Server(options)
    server.lifespan = options.lifespan_class(options)
    await server.startup([_listen(platform.settings.host, platform.settings.port)])
    ticking = asyncio.create_task(server.main_loop())
    try:
        yield
    finally:
        ticking.cancel()
        context.closing.set()
        await server.shutdown()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise ConflictError(f"The api can't listen on {host}:{port} ({cause}).") from None
    # asyncio doesn't set this on a socket that it is handed, and each reply would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
