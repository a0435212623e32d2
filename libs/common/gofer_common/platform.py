"""A service's connections to the servers, passed to whatever needs them."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

import nats.errors
from sqlalchemy import text

from gofer_common import events
from gofer_common.bus import Bus
from gofer_common.db import Database
from gofer_common.errors import UnavailableError
from gofer_common.settings import Settings
from gofer_common.store import Store
from gofer_common.telemetry import Telemetry

if TYPE_CHECKING:
    from opentelemetry.sdk.metrics.export import MetricReader

_CHECK_S = 2


@dataclass(frozen=True)
class Platform:
    settings: Settings
    db: Database
    bus: Bus
    store: Store
    telemetry: Telemetry

    async def prepare(self) -> None:
        """Create or update the tables, the bucket and the event stream, before services start."""
        await asyncio.gather(self.store.create_bucket(), events.create_stream(self.bus.connection))
        await self.db.migrate()  # last, since it is what the services wait for

    async def check(self) -> None:
        """Raises UnavailableError, naming the server that doesn't answer."""

        async def ping() -> None:
            if not self.bus.connection.is_connected:  # or `flush` would wait for a reconnection
                raise nats.errors.ConnectionReconnectingError
            await self.bus.connection.flush()

        await _probe("PostgreSQL", self.db.execute(text("SELECT 1")))
        await _probe("NATS", ping())

    async def announce(self, org_id: str, event: events.Event) -> None:
        await events.announce(self.bus.connection, org_id, event)


async def _probe(server: str, answer: Awaitable[object]) -> None:
    try:
        await asyncio.wait_for(answer, _CHECK_S)
    except Exception as error:  # whatever the driver raises, the server isn't serving
        raise UnavailableError(f"{server} doesn't answer ({type(error).__name__}).") from None


@asynccontextmanager
async def connect(
    settings: Settings, service: str, readers: Sequence["MetricReader"] = ()
) -> AsyncIterator[Platform]:
    async with AsyncExitStack() as stack:
        telemetry = Telemetry(service, readers)
        stack.push_async_callback(asyncio.to_thread, telemetry.close)
        db = Database(settings.database_url.get_secret_value(), settings)
        stack.push_async_callback(db.close)
        bus = Bus(settings, service, telemetry)
        await bus.connect()
        stack.push_async_callback(bus.close)
        yield Platform(settings, db, bus, Store(settings), telemetry)
