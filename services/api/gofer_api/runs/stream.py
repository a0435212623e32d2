"""A run's events, as server-sent events."""

import asyncio
import logging
from collections.abc import AsyncIterable, Callable
from contextlib import suppress
from datetime import datetime
from typing import Annotated

import nats.errors
from fastapi import APIRouter, Header
from fastapi.sse import EventSourceResponse, ServerSentEvent
from nats.js import JetStreamContext
from nats.js.api import ConsumerConfig, DeliverPolicy
from nats.js.errors import NotFoundError
from sqlmodel import col, select

from gofer_api.context import AppContext
from gofer_api.runs.access import OwnRun
from gofer_common import events, run_view
from gofer_common.events import Event
from gofer_common.platform import Platform
from gofer_common.run_view import FINAL_STATUSES
from gofer_common.tables import Run

log = logging.getLogger(__name__)

_IDLE_S = 2  # then PostgreSQL is asked, in case the last event was lost

router = APIRouter(prefix="/runs", tags=["runs"])

Emit = Callable[[ServerSentEvent], None]


@router.get("/{run_id}/events", response_class=EventSourceResponse)
async def stream_events(
    run: OwnRun,
    context: AppContext,
    last_event_id: Annotated[int, Header(ge=0, lt=2**63)] = 0,
) -> AsyncIterable[ServerSentEvent]:
    """Every event from the start, or after `Last-Event-ID`. The last one holds the whole `run`.

    A stream that closes without that event was cut short: reconnect.
    """
    # In a task of its own, which either a departing client or a closing server can cancel.
    queue: asyncio.Queue[ServerSentEvent | None] = asyncio.Queue()
    following = asyncio.create_task(_follow(context.platform, run, last_event_id, queue.put_nowait))
    following.add_done_callback(lambda _: queue.put_nowait(None))
    closing = asyncio.create_task(context.closing.wait())
    closing.add_done_callback(lambda _: following.cancel())
    try:
        while event := await queue.get():
            yield event
        if not following.cancelled():
            following.result()
    finally:
        closing.cancel()


async def _follow(platform: Platform, run: Run, after: int, emit: Emit) -> None:
    sequence = None
    try:
        sequence = await _relay(platform, run, after, emit)
    except nats.errors.Error as error:
        log.warning("The events of %s can't be read: %r", run.id, error)
    run = await platform.db.get(Run, run.org_id, run.id, "run")
    if run.finished_at:
        final = Event(
            type="status",
            run_id=run.id,
            status=run.status,
            text=run.failure_reason or "",
            at=run.finished_at,
        )
        view = await run_view.as_json(platform, run)
        emit(_wire(run_view.spliced(final.model_dump_json().encode(), run=view), sequence))


async def _relay(platform: Platform, run: Run, sequence: int, emit: Emit) -> int | None:
    """Emit what comes before the run's end. Returns the final event's id, unless it was lost."""
    jetstream, subject = platform.bus.connection.jetstream(), events.subject(run.org_id, run.id)
    start = ConsumerConfig(
        deliver_policy=DeliverPolicy.BY_START_SEQUENCE, opt_start_seq=sequence + 1
    )
    subscription = await jetstream.subscribe(
        subject, stream=events.STREAM, ordered_consumer=True, config=start
    )
    try:
        end = await _last_sequence(jetstream, subject) if run.finished_at else None
        while end is None or sequence < end:
            # nats-py waits with `wait_for`, which on Python 3.11 can swallow a cancellation.
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError
            try:
                message = await subscription.next_msg(_IDLE_S)
            except TimeoutError:
                if await _finished_at(platform, run):
                    end = await _last_sequence(jetstream, subject)
                continue
            sequence = message.metadata.sequence.stream
            event = Event.model_validate_json(message.data)
            if await _is_the_end(platform, run, event):
                return sequence
            emit(_wire(event.model_dump_json().encode(), sequence))
        return None
    finally:
        with suppress(nats.errors.Error):
            await subscription.unsubscribe()


async def _is_the_end(platform: Platform, run: Run, event: Event) -> bool:
    """An attempt that fails has a final status too, but the run goes on."""
    if event.type != "status" or event.status not in FINAL_STATUSES:
        return False
    finished_at = await _finished_at(platform, run)
    return finished_at is not None and event.at >= finished_at


async def _finished_at(platform: Platform, run: Run) -> datetime | None:
    return await platform.db.first(select(col(Run.finished_at)).where(Run.id == run.id))


async def _last_sequence(jetstream: JetStreamContext, subject: str) -> int:
    try:
        return (await jetstream.get_last_msg(events.STREAM, subject)).seq or 0
    except NotFoundError:
        return 0


def _wire(event: bytes, sequence: int | None) -> ServerSentEvent:
    return ServerSentEvent(raw_data=event.decode(), id=str(sequence) if sequence else None)
