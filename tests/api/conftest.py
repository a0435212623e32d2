import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from sqlmodel import select

from gofer_api.auth import digest
from gofer_common.platform import connect
from gofer_common.tables import ApiKey
from tests.api.seeding import Seeder


@pytest.fixture
async def seed(stack, api):
    """Writes records for the organization of `api`."""
    async with connect(stack.settings, "tests") as platform:
        query = select(ApiKey).where(ApiKey.key_hash == digest(api.headers["x-api-key"]))
        yield Seeder(platform, await platform.db.first(query))


@pytest.fixture(scope="session")
def anonymous(stack):
    with httpx.Client(base_url=stack.base_url, trust_env=False, timeout=30) as client:
        yield client


@dataclass
class Received:
    path: str
    headers: Message
    body: bytes


class Receiver(ThreadingHTTPServer):
    """Answers a POST to `/<status>` with that status."""

    def __init__(self, host):
        super().__init__((host, 0), _Handler)
        self.url = f"http://{host}:{self.server_port}"
        self.received = []
        self.arrived = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.received.append(Received(self.path, self.headers, body))
        self.send_response(int(self.path[1:4]))
        self.send_header("location", "/200")
        # A reply that never comes whole, which a sender must not wait for.
        self.send_header("content-length", str(10**12))
        self.end_headers()
        self.server.arrived.set()

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver():
    with Receiver("127.0.0.1") as server:
        yield server


@pytest.fixture
def unlisted_receiver():
    """On a loopback address that GOFER_ALLOW_HOSTS doesn't list."""
    with Receiver("127.0.0.2") as server:
        yield server
