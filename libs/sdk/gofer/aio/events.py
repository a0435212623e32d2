"""Following a run's event stream, across lost connections."""

import asyncio
import time
from collections.abc import AsyncGenerator

import httpx

from gofer.aio.transport import TIMEOUT_S, AsyncTransport
from gofer.errors import GoferError
from gofer.models.runs import Event
from gofer.wire import EventReader, segment

_PAUSE_S = 0.5
_SHORTEST_READ_S = 0.25


async def follow(
    transport: AsyncTransport, run_id: str, patience_s: float, timeout_s: float | None
) -> AsyncGenerator[Event, None]:
    """Ends with the run's last event, or else after `timeout_s`."""
    path, headers = f"/runs/{segment(run_id)}/events", dict[str, str]()
    deadline = time.monotonic() + (float("inf") if timeout_s is None else timeout_s)
    lost_at: float | None = None
    while (left_s := deadline - time.monotonic()) > 0:
        # A connection's time-out is fixed, so near the deadline it gives way to one with less.
        read_s = min(TIMEOUT_S, max(left_s / 2, _SHORTEST_READ_S))
        replace_at = deadline - (read_s if read_s > _SHORTEST_READ_S else 0)
        try:
            opening = transport.stream("GET", path, headers=headers, timeout=read_s, retries=0)
            async with opening as response:
                lost_at, reader = None, EventReader()
                async for text in response.aiter_text():
                    for fields in reader.feed(text):
                        if "id" in fields:
                            headers["last-event-id"] = fields["id"]
                        event = Event.model_validate_json(fields["data"])
                        yield event
                        if event.run:
                            return
                    if time.monotonic() > replace_at:
                        break
            pause_s = 0 if time.monotonic() > replace_at else _PAUSE_S
        except GoferError as error:
            if read_s < TIMEOUT_S and isinstance(error.__cause__, httpx.ReadTimeout):
                continue
            lost_at = lost_at or time.monotonic()
            refused = (error.status_code or 500) < 500 and error.status_code != 429
            if refused or time.monotonic() - lost_at >= patience_s:
                raise
            pause_s = min(error.retry_after_s or _PAUSE_S, patience_s)
        await asyncio.sleep(max(0, min(pause_s, deadline - time.monotonic())))
