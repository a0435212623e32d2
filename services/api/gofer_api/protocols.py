"""Limits on what the server holds in memory before any route, or any key, is looked at."""

import json

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.http11 import Request

MAX_HEAD_BYTES = 60 * 1024  # httptools can't parse an address of 64 KB
MAX_INPUT_BYTES = 1024**2
_LINGER_S = 2
_TOO_LARGE = json.dumps(
    {"detail": f"The address and headers are larger than the limit of {MAX_HEAD_BYTES // 1024} KB."}
)
_REFUSAL = (
    "HTTP/1.1 431 Request Header Fields Too Large\r\ncontent-type: application/json\r\n"
    f"content-length: {len(_TOO_LARGE)}\r\nconnection: close\r\n\r\n{_TOO_LARGE}"
).encode()


class Http(HttpToolsProtocol):
    """httptools collects headers, and a chunked body's trailers, without end."""

    _room = MAX_HEAD_BYTES

    def data_received(self, data: bytes) -> None:
        while data and self._room and self._is_reading():
            part, data = data[: self._room], data[self._room :]
            self._room -= len(part)
            super().data_received(part)
            if not self._room:
                self.transport.write(_REFUSAL)
                # Closing on a client that is still sending would lose the answer.
                self.loop.call_later(_LINGER_S, self.transport.close)

    def _is_reading(self) -> bool:
        return not self.transport.is_closing() and self.transport.get_protocol() is self

    def on_headers_complete(self) -> None:
        self._room = MAX_HEAD_BYTES
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._room = MAX_HEAD_BYTES
        super().on_body(body)


class WebSocket(WebSocketsSansIOProtocol):
    """Only CDP needs large messages. The live view carries a person's input."""

    def handle_connect(self, event: Request) -> None:
        if not event.path.partition("?")[0].endswith("/cdp"):
            self.conn.max_message_size = MAX_INPUT_BYTES
        super().handle_connect(event)
