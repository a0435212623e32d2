"""A SOCKS5 proxy that applies the egress policy to each connection.

Working below HTTP, it covers redirects, frames, workers and WebSockets without parsing them.
"""

import asyncio
import os
from asyncio import StreamReader, StreamWriter
from collections.abc import AsyncIterator
from contextlib import suppress
from ipaddress import ip_address
from typing import Self

from gofer_common.egress.policy import EgressPolicy
from gofer_common.egress.resending import AwaitsAnswer, Watch
from gofer_common.egress.upstream import Upstream
from gofer_common.errors import GoferError, UnreachableError

_CONNECT_S = 15
_NAME = 3
_ADDRESS_BYTES = {1: 4, 4: 16}
_NO_AUTHENTICATION = b"\x05\x00"
_CONNECTED = b"\x05\x00\x00\x01" + bytes(6)
_FAILED = b"\x05\x02\x00\x01" + bytes(6)


class EgressProxy:
    """SOCKS can't say why a connection failed, so `failures` keeps the cause by host and port."""

    connected, failed = _CONNECTED, _FAILED

    def __init__(self, policy: EgressPolicy) -> None:
        self.policy = policy
        self.upstream: Upstream | None = None
        self.failures: dict[tuple[str, int], GoferError] = {}
        self.awaits_answer: AwaitsAnswer | None = None  # given by a browser: see `resending`
        self._relays: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self.accept, "127.0.0.1", 0)
        self.url = f"socks5://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        for relay in self._relays:
            relay.cancel()

    def accept(self, reader: StreamReader, writer: StreamWriter) -> None:
        relay = asyncio.create_task(self._relay(reader, writer))
        self._relays.add(relay)
        relay.add_done_callback(self._relays.discard)
        relay.add_done_callback(lambda _: writer.close())

    async def handshake(self, reader: StreamReader, writer: StreamWriter) -> tuple[str, int]:
        return await _handshake(reader, writer)

    async def _relay(self, reader: StreamReader, writer: StreamWriter) -> None:
        with suppress(OSError, EOFError, LookupError, ValueError):
            destination = await self.handshake(reader, writer)
            try:
                far_reader, far_writer = await self.connect(*destination)
            except GoferError as error:
                self.failures[destination] = error
                writer.write(self.failed)
                return
            self.failures.pop(destination, None)
            try:
                writer.write(self.connected)
                watch = Watch(destination, lambda: self.awaits_answer)
                await asyncio.gather(
                    _pipe(watch.requests(reader), far_writer),
                    _pipe(watch.answers(far_reader), writer),
                )
            finally:
                far_writer.close()

    async def connect(self, host: str, port: int) -> tuple[StreamReader, StreamWriter]:
        cause = ""
        addresses = await self.policy.resolve(host, port)
        if self.upstream:  # many proxies have no IPv6
            first = min(addresses, key=lambda address: address.version)
            return await self.upstream.connect(str(first), port, _CONNECT_S)
        for address in addresses:
            try:
                async with asyncio.timeout(_CONNECT_S):
                    return await asyncio.open_connection(str(address), port)
            except OSError as error:
                cause = os.strerror(error.errno).lower() if error.errno else "timed out"
        raise UnreachableError(f"Nothing answers at {host}:{port} ({cause}).")


async def _handshake(reader: StreamReader, writer: StreamWriter) -> tuple[str, int]:
    _, methods = await reader.readexactly(2)
    await reader.readexactly(methods)
    writer.write(_NO_AUTHENTICATION)
    *_, kind = await reader.readexactly(4)
    if kind == _NAME:
        host = (await reader.readexactly((await reader.readexactly(1))[0])).decode()
    else:
        host = str(ip_address(await reader.readexactly(_ADDRESS_BYTES[kind])))
    return host.strip("[]"), int.from_bytes(await reader.readexactly(2))


async def _pipe(source: AsyncIterator[bytes], sink: StreamWriter) -> None:
    with suppress(OSError):
        async for chunk in source:
            sink.write(chunk)
            await sink.drain()
    sink.close()
