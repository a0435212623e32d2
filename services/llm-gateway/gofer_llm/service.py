"""The llm-gateway service: routes, retries, the reply cache, and the record of usage."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from sqlalchemy.exc import SQLAlchemyError

from gofer_common import config
from gofer_common.contracts import llm
from gofer_common.db import Database
from gofer_common.platform import Platform
from gofer_llm import cache
from gofer_llm.gateway import Gateway
from gofer_llm.loader import Loader

log = logging.getLogger(__name__)

_LOOK_AGAIN_S = 30
_GRACE_S = 1
_PURGE_EVERY_S = 3600


@asynccontextmanager
async def serve(platform: Platform) -> AsyncIterator[None]:
    loader = Loader()
    gateway = Gateway(platform, loader)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(loader.close)
        # Calls in flight are being paid for, and need the loader's clients.
        stack.push_async_callback(platform.bus.drain, platform.settings.drain_s)
        stack.push_async_callback(await platform.bus.serve(llm.ROUTE, gateway.route))
        stack.push_async_callback(await platform.bus.serve(llm.COMPLETE, gateway.complete))
        for chore in (_load_ahead(platform, gateway, loader), _purge_cache(platform.db)):
            stack.callback(asyncio.create_task(chore).cancel)
        yield


async def _load_ahead(platform: Platform, gateway: Gateway, loader: Loader) -> None:
    """Import LiteLLM before a run needs it, but not during start-up, and not without a model.

    The api starts last, and announces the settings as it does. A gateway that starts on its own,
    later, hears nothing and looks after a while.
    """
    updated = asyncio.Event()

    async def on_update(_: object) -> None:
        updated.set()

    updates = await platform.bus.connection.subscribe(config.UPDATED, cb=on_update)
    while True:
        with suppress(TimeoutError):
            async with asyncio.timeout(_LOOK_AGAIN_S):
                await updated.wait()
        await asyncio.sleep(_GRACE_S)  # for the api to begin answering
        updated.clear()
        with suppress(SQLAlchemyError, OSError):
            if await gateway.is_configured():
                break
    await updates.unsubscribe()
    await loader.providers()


async def _purge_cache(db: Database) -> None:
    while True:
        try:
            await cache.purge(db)
        except (SQLAlchemyError, OSError) as error:
            log.warning("Expired replies were not removed (%s).", type(error).__name__)
        await asyncio.sleep(_PURGE_EVERY_S)
