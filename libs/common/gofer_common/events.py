"""A run's events, on JetStream. They only announce what PostgreSQL already holds."""

import logging
from datetime import datetime
from typing import Literal

import nats.errors
from nats.aio.client import Client
from nats.js.api import StreamConfig
from pydantic import BaseModel, Field

from gofer_common import access
from gofer_common.tables import now

log = logging.getLogger(__name__)

STREAM = access.EVENT_STREAM
_KEEP_S = 7 * 24 * 3600


class Event(BaseModel):
    """`status`: the run's status changed. `thought`: the model's note on a step.
    `block`: a block started or ended. `pause`: the run has a question for a person.
    `action`: an action ended. `notice`: anything else worth telling, such as a replay's start.
    """

    type: Literal["status", "block", "thought", "action", "pause", "notice"]
    run_id: str
    text: str = ""
    at: datetime = Field(default_factory=now)
    status: str | None = None  # of the run, the block or the action
    label: str | None = None  # of the block
    iteration: list[int] | None = None  # of each loop around the block
    pause_id: str | None = None
    action_id: str | None = None
    replayed: bool | None = None
    error: str | None = None


def subject(org_id: str, run_id: str) -> str:
    return f"gofer.events.{org_id}.{run_id}"


async def create_stream(connection: Client) -> None:
    config = StreamConfig(name=STREAM, subjects=[subject("*", "*")], max_age=_KEEP_S)
    await connection.jetstream().add_stream(config)


async def announce(connection: Client, org_id: str, event: Event) -> None:
    """Doesn't wait for the stream's receipt: a lost event must not slow or fail a run."""
    payload = event.model_dump_json(exclude_none=True).encode()
    try:
        await connection.publish(subject(org_id, event.run_id), payload)
    except nats.errors.Error as error:
        log.warning("An event of %s was not sent: %s", event.run_id, error)


async def erase(connection: Client, org_id: str, run_id: str = "*") -> None:
    await connection.jetstream().purge_stream(STREAM, subject=subject(org_id, run_id))
