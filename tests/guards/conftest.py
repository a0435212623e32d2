import socketserver
import threading
from contextlib import ExitStack, suppress

import pytest

from tests.support import one_org

api = one_org.api


class Tripwire(socketserver.ThreadingTCPServer):
    """Counts connections in any protocol, and turns each away."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), None)
        self.port, self.connections = self.server_address[1], 0
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def finish_request(self, request, _):
        self.connections += 1
        request.settimeout(0.2)  # a client of mail or SSH waits to be greeted
        with suppress(OSError):
            request.recv(65536)
        with suppress(OSError):
            request.sendall(b"HTTP/1.1 400 No\r\ncontent-length: 0\r\nconnection: close\r\n\r\n")
            while request.recv(65536):
                pass


@pytest.fixture
def tripwire(stack, site):
    """Makes one, which the policy lists if asked to. Besides those, it lists only `site`."""
    listed = [site.port]
    with ExitStack() as servers:

        def make(allowed=False):
            wire = servers.enter_context(Tripwire())
            servers.callback(wire.shutdown)
            if allowed:
                allow(wire.port)
            return wire

        def allow(*ports):
            listed.extend(ports)
            stack.configure(GOFER_ALLOW_HOSTS=",".join(f"127.0.0.1:{port}" for port in listed))

        allow()
        make.allow = allow
        yield make
    stack.configure(GOFER_ALLOW_HOSTS="127.0.0.1")
