"""What each outside vault is given, and what it gives back."""

from asyncio import StreamReader, StreamWriter
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gofer_common.egress import EgressProxy
from gofer_common.errors import InvalidError

TIMEOUT_S = 20


@dataclass(frozen=True)
class Item:
    name: str
    kind: str
    fields: Mapping[str, str | None] = field(repr=False)  # named as a stored credential's are
    urls: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Route:
    tunnel: "Tunnel"  # every connection must go through it
    ca_file: str | None
    folder: Path  # private, and removed afterwards
    shared: Callable[
        [Callable[[], Awaitable[Any]]], Awaitable[Any]
    ]  # once for a connection's items

    @property
    def proxy(self) -> str:
        return self.tunnel.url.replace("socks5:", "http:")


class Tunnel(EgressProxy):
    """The egress proxy, for clients that know HTTP's CONNECT and not SOCKS."""

    connected, failed = b"HTTP/1.1 200 OK\r\n\r\n", b"HTTP/1.1 403 Forbidden\r\n\r\n"
    is_shut = False

    async def handshake(self, reader: StreamReader, writer: StreamWriter) -> tuple[str, int]:
        method, target, *_ = (await reader.readuntil(b"\r\n\r\n")).decode().split()
        if method != "CONNECT" or self.is_shut:
            raise ConnectionRefusedError
        host, port = target.rsplit(":", 1)
        return host.strip("[]"), int(port)


@contextmanager
def needs_extra(name: str) -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise InvalidError(
            f"This vault's client is not installed. Install Gofer with its `{name}` extra, as "
            f"gofer[{name}], where the vault service runs."
        ) from None
