"""Runs inside the jail, with the standard library alone: starts Chromium, and carries its traffic.

The jail has no network. Two Unix sockets cross its wall: the egress proxy's, and one for CDP.
"""

import asyncio
import socket
import subprocess
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress

PROXY_PORT, CDP_PORT = 1080, 9222  # on the jail's own loopback
_PLAYWRIGHTS_PIPES = (3, 4)

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


async def _copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while chunk := await source.read(256 * 1024):
            sink.write(chunk)
            await sink.drain()
    sink.close()


def _towards(connect: Callable[[], Awaitable[Streams]]) -> Callable[..., Awaitable[None]]:
    async def carry(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            far_reader, far_writer = await connect()
            await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))
        writer.close()

    return carry


async def main(folder: str, *command: str) -> int:
    outward = _towards(lambda: asyncio.open_unix_connection(f"{folder}/proxy"))
    inward = _towards(lambda: asyncio.open_connection("127.0.0.1", CDP_PORT))
    await asyncio.start_server(outward, "127.0.0.1", PROXY_PORT, family=socket.AF_INET)
    await asyncio.start_unix_server(inward, f"{folder}/cdp")
    return await asyncio.to_thread(subprocess.call, command, pass_fds=_PLAYWRIGHTS_PIPES)


if __name__ == "__main__":
    sys.exit(asyncio.run(main(*sys.argv[1:])))
