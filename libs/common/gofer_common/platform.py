"""A service's connections to the servers, passed to whatever needs them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from gofer_common import events
from gofer_common.bus import Bus
from gofer_common.db import Database
from gofer_common.settings import Settings
from gofer_common.store import Store
from gofer_common.telemetry import Telemetry


@dataclass(frozen=True)
class Platform:
    settings: Settings
    db: Database
    bus: Bus
    store: Store
    telemetry: Telemetry

    async def prepare(self) -> None:
        """Create or update the tables, the bucket and the event stream, before services start."""
        await asyncio.gather(
            self.db.migrate(), self.store.create_bucket(), events.create_stream(self.bus.connection)
        )

    async def announce(self, org_id: str, event: events.Event) -> None:
        await events.announce(self.bus.connection, org_id, event)


@asynccontextmanager
async def connect(settings: Settings, service: str) -> AsyncIterator[Platform]:
    async with AsyncExitStack() as stack:
        telemetry = Telemetry(service)
        stack.push_async_callback(asyncio.to_thread, telemetry.close)
        db = Database(settings.database_url.get_secret_value())
        stack.push_async_callback(db.close)
        bus = Bus(settings.nats_url.get_secret_value(), service, telemetry)
        await bus.connect()
        stack.push_async_callback(bus.close)
        yield Platform(settings, db, bus, Store(settings), telemetry)
