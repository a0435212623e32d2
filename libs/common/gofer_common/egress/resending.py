"""Keeps Chromium from sending a submit again by itself.

When a connection that it has used before closes with no answer, Chromium takes it for an idle one
that timed out, and repeats the request unseen, even a POST that the site has acted on. It doesn't
after a malformed answer. So one is given in place of such a close, while a write is under way.
"""

from asyncio import StreamReader
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from time import monotonic

Place = tuple[str, int]
# Whether a write to that place is left unanswered. The flag: a request has only just left.
AwaitsAnswer = Callable[[Place, bool], Awaitable[bool]]

_CHUNK = 256 * 1024
_GOODBYE_S = 10
_MALFORMED = b"HTTP/1.1 502 Broken\r\nContent-Length: 0\r\nContent-Length: 1\r\n\r\n"  # in TLS too
_TLS_HELLO = b"\x16\x03"
_TLS_ALERT = b"\x15\x03"
_TLS13_ALERT = b"\x17\x03\x03\x00\x13"  # only its length tells it from data


class Watch:
    """Of one connection."""

    def __init__(self, place: Place, asker: Callable[[], AwaitsAnswer | None]) -> None:
        self._place = place
        self._asker = asker
        self._is_tls: bool | None = None
        self._client_spoke_last = False
        self._client_left = False

    async def requests(self, client: StreamReader) -> AsyncIterator[bytes]:
        with suppress(OSError):
            while chunk := await client.read(_CHUNK):
                self._is_tls = (
                    chunk.startswith(_TLS_HELLO) if self._is_tls is None else self._is_tls
                )
                self._client_spoke_last = True
                yield chunk
        self._client_left = True

    async def answers(self, site: StreamReader) -> AsyncIterator[bytes]:
        with suppress(OSError):
            while chunk := await site.read(_CHUNK):
                if self._may_be_goodbye(chunk) and await self._ends_write(site):
                    break
                self._client_spoke_last = False
                yield chunk
        if await self._loses_write():
            yield _MALFORMED

    async def _ends_write(self, site: StreamReader) -> bool:
        """If it is data after all, such as a WebSocket's ping, the write's answer comes."""
        deadline = monotonic() + _GOODBYE_S
        while await self._loses_write():
            if site.at_eof() or monotonic() > deadline:
                return site.at_eof() or self._client_spoke_last
        return False

    def _may_be_goodbye(self, chunk: bytes) -> bool:
        is_one_record = len(chunk) == 5 + int.from_bytes(chunk[3:5])
        return bool(self._is_tls) and is_one_record and chunk.startswith((_TLS_ALERT, _TLS13_ALERT))

    async def _loses_write(self) -> bool:
        """In HTTP/2, a site that has not answered may still have spoken last."""
        asker = self._asker()
        if asker is None or self._client_left or not (self._client_spoke_last or self._is_tls):
            return False
        return await asker(self._place, self._client_spoke_last)
