"""Loopback ports, kept from other programs until their server listens."""

import errno
import socket
import sys
from contextlib import ExitStack

from gofer_cli.failure import Failure

HOST = "127.0.0.1"
DEFAULT_PORT = 8000


def _bind(port: int) -> socket.socket:
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind((HOST, port))
    return holder


def reserve_free(until: ExitStack) -> int:
    """A port for a server. Linux gives it to nobody else, yet lets the server listen on it."""
    holder = until.enter_context(_bind(0))
    port: int = holder.getsockname()[1]
    if sys.platform != "linux":
        holder.close()
    return port


def claim(port: int, or_free: bool = False) -> socket.socket:
    """Hold the api's port, refusing connections, until the socket is closed."""
    try:
        socket.create_server((HOST, port)).close()
        holder = _bind(port)
    except OSError as error:
        if or_free:
            return claim(0)
        cause = "is already in use" if error.errno == errno.EADDRINUSE else "is not allowed"
        raise Failure(f"Port {port} {cause}. Choose another with `gofer up --port N`.") from None
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 0)
    return holder
