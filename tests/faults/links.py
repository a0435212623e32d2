"""A split stack whose every connection to a server passes a relay that can be cut."""

import asyncio
import threading
from contextlib import contextmanager, suppress

from tests.support.split import SplitStack

SERVERS = {
    "postgres": "GOFER_DATABASE_URL",
    "temporal": "GOFER_TEMPORAL_ADDRESS",
    "nats": "GOFER_NATS_URL",
    "minio": "GOFER_S3_URL",
    "vault": "GOFER_VAULT_URL",
}


class Link:
    """A loopback port that leads to another."""

    def __init__(self, loop, target):
        self.target = target
        self._loop, self._cuts, self._ends = loop, 0, set()
        listening = asyncio.start_server(self._relay, "127.0.0.1", 0)
        self._server = asyncio.run_coroutine_threadsafe(listening, loop).result()
        self.port = self._server.sockets[0].getsockname()[1]

    @contextmanager
    def cut(self):
        """Its connections are reset, and so is each new one."""
        self._loop.call_soon_threadsafe(self._change, 1)
        try:
            yield
        finally:
            self._loop.call_soon_threadsafe(self._change, -1)

    def close(self):
        self._loop.call_soon_threadsafe(self._change, 1)
        self._loop.call_soon_threadsafe(self._server.close)

    def _change(self, cuts):
        self._cuts += cuts
        for end in self._ends if self._cuts else ():
            end.transport.abort()

    async def _relay(self, near_reader, near):
        self._ends |= (ends := {near})
        with suppress(OSError):
            if not self._cuts:
                far_reader, far = await asyncio.open_connection("127.0.0.1", self.target)
                ends.add(far)
                self._ends.add(far)
                await asyncio.gather(_copy(near_reader, far), _copy(far_reader, near))
        self._ends -= ends
        near.transport.abort()


async def _copy(reader, writer):
    with suppress(OSError):
        while chunk := await reader.read(65536):
            writer.write(chunk)
            await writer.drain()
    writer.close()


class LinkedStack(SplitStack):
    def __init__(self, home, env=None):
        super().__init__(home, env)
        self.links = {}  # by service and server
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def link_to(self, port):
        return Link(self._loop, port)

    def environment_of(self, name):
        env = super().environment_of(name)
        for server, variable in SERVERS.items():
            port = self.running.servers[server]["port"]
            link = self.links[name, server] = self.links.get((name, server)) or self.link_to(port)
            link.target = port
            env[variable] = env[variable].replace(f"127.0.0.1:{port}", f"127.0.0.1:{link.port}")
        return env

    def stop(self):
        for link in self.links.values():
            link.close()
        return super().stop()
