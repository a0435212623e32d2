"""The service's entry point."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from gofer_api import protocols
from gofer_api.app import create_app
from gofer_api.context import Context
from gofer_common import config, temporal, tunnel
from gofer_common.listening import listening
from gofer_common.platform import Platform

_DRAIN_S = 3
# Longer than clients keep an idle connection, so that none sends on one that is being closed.
_KEEP_ALIVE_S = 75


@asynccontextmanager
async def serve(platform: Platform) -> AsyncIterator[None]:
    await config.load_environment(platform)
    context = Context(platform, await temporal.connect(platform.settings))
    settings = platform.settings
    async with listening(
        *("The api", create_app(context), settings.host, settings.port),
        http=protocols.Http,
        ws=protocols.WebSocket,
        ws_max_size=tunnel.MAX_BYTES,
        ws_per_message_deflate=False,  # frames are JPEG already
        timeout_keep_alive=_KEEP_ALIVE_S,
        timeout_graceful_shutdown=max(settings.drain_s, _DRAIN_S),
    ):
        try:
            yield
        finally:
            context.closing.set()
