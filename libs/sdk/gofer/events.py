"""Following a run's event stream, across lost connections."""

import time
from collections.abc import Iterator

import httpx

from gofer.errors import GoferError
from gofer.models import Event
from gofer.transport import Transport, segment

_PAUSE_S = 0.5


def follow(transport: Transport, run_id: str, patience_s: float) -> Iterator[Event]:
    headers: dict[str, str] = {}
    lost_at: float | None = None
    while True:
        try:
            path = f"/runs/{segment(run_id)}/events"
            with transport.stream("GET", path, headers=headers) as response:
                lost_at = None
                for fields in _messages(response):
                    if "id" in fields:
                        headers["last-event-id"] = fields["id"]
                    event = Event.model_validate_json(fields["data"])
                    yield event
                    if event.run:
                        return
        except GoferError as error:
            lost_at = lost_at or time.monotonic()
            refused = error.status_code is not None and error.status_code < 500
            if refused or time.monotonic() - lost_at >= patience_s:
                raise
        time.sleep(_PAUSE_S)


def _messages(response: httpx.Response) -> Iterator[dict[str, str]]:
    # Not `iter_lines`, which also splits on the Unicode separators that a page's text may hold.
    pending: list[str] = []  # the last event may be 100 MB long, so it is joined only once
    fields: dict[str, str] = {}
    for text in response.iter_text():
        *ends, rest = text.split("\n")
        for end in ends:
            name, _, value = "".join([*pending, end]).partition(": ")
            pending.clear()
            if name or value:
                fields[name] = value
                continue
            if "data" in fields:
                yield fields
            fields = {}
        pending.append(rest)
