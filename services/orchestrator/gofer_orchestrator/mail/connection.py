"""What SMTP and IMAP share: the egress policy, the rule on TLS, logins and threads."""

import asyncio
import re
import socket
import ssl
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from ipaddress import ip_address
from typing import TypeVar

from gofer_common.egress import load_policy
from gofer_common.errors import GoferError, InvalidError, RefusedError
from gofer_common.mail_addresses import one_line
from gofer_common.mail_servers import TLS_PORTS, MailServer
from gofer_common.masking import Masks
from gofer_common.places import origin
from gofer_orchestrator import templates
from gofer_orchestrator.context import Context
from gofer_orchestrator.http_calls.secrets import Secrets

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


def written_origins(host: str | None) -> list[str]:
    """None if a template decides the host."""
    is_written = host and not templates.is_template(host)
    return list(filter(None, [origin_of(host)])) if host and is_written else []


async def tenants_route(ctx: Context, host: str, port: int, username: str, password: str) -> Route:
    """The login may hold placeholders, which the vault fills for this host alone."""
    host = host.strip().lower()
    if not re.fullmatch(r"[\w.-]+", host, re.A):
        raise InvalidError("The mail host must be a name alone, with no scheme, login or port.")
    addresses = await (await load_policy(ctx.platform)).resolve(host, port)
    secrets = Secrets(ctx, origin_of(host))
    server = MailServer(host, port, port in TLS_PORTS, await secrets.fill(username))
    server = replace(server, password=await secrets.fill(password))
    return Route(server, list(map(str, addresses)))
