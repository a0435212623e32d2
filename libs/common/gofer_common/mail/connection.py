"""What SMTP and IMAP share: the rule on TLS, connections and threads."""

import asyncio
import socket
import ssl
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from typing import TypeVar

from gofer_common.errors import GoferError, RefusedError
from gofer_common.mail_addresses import one_line
from gofer_common.mail_servers import MailServer
from gofer_common.masking import Masks
from gofer_common.places import origin

T = TypeVar("T")

TIMEOUT_S = 60
# Apart from asyncio's few threads, which a slow mail server would take from the store.
THREADS = ThreadPoolExecutor(32, "mail")


class MailError(GoferError):
    """A mail server said no."""

    category = "mail"


async def in_thread(work: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(THREADS, work)


@dataclass(frozen=True)
class Route:
    server: MailServer
    addresses: list[str]  # those that the egress policy allowed; the operator's host as it is

    def connect(self) -> socket.socket:
        for address in self.addresses[:-1]:
            with suppress(OSError):
                return self._connect(address)
        return self._connect(self.addresses[-1])

    def _connect(self, address: str) -> socket.socket:
        plain = socket.create_connection((address, self.server.port), TIMEOUT_S)
        if not self.server.starts_with_tls:
            return plain
        return ssl.create_default_context().wrap_socket(plain, server_hostname=self.server.host)

    def quote(self, words: object) -> str:
        """What the server or the connection said, fit for an error."""
        masks = Masks()
        masks.hide(f"\0{self.server.username}\0{self.server.password}", "(hidden)")  # AUTH PLAIN
        masks.hide(self.server.password, "(hidden)")
        text = words.decode(errors="replace") if isinstance(words, bytes) else str(words)
        return one_line(masks.scrub(text))[:300].rstrip(".")


def hang_up(connected: socket.socket | None) -> None:
    """Wakes a thread that is still reading, as one is after a cancel."""
    if connected:
        with suppress(OSError):
            socket.socket.shutdown(connected, socket.SHUT_RDWR)  # beneath TLS, which it is using


def check_without_tls(server: MailServer, peer: str) -> None:
    """In the clear a password stays on this machine, and mail on a private network."""
    address = ip_address(peer)
    if not address.is_loopback and (server.password or address.is_global):
        raise RefusedError(f"The mail server {server} offers no TLS, so nothing was sent to it.")


def origin_of(host: str) -> str:
    """How the vault knows a mail host: a credential's `origins` list it as `https://host`."""
    return origin(f"https://{host.strip()}")
