"""Which addresses a run may reach."""

import asyncio
import re
import socket
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from gofer_common import config
from gofer_common.errors import InvalidError, RefusedError, UnreachableError
from gofer_common.platform import Platform

Address = IPv4Address | IPv6Address

# IPv6 ranges whose last 32 bits are an IPv4 address: mapped, compatible and NAT64.
_CARRYING_IPV4 = tuple(map(ip_network, ("::ffff:0:0/96", "::/96", "64:ff9b::/96")))
# Python may call these global, but they are not on the internet: the range of protocol
# assignments, Azure's address for a machine's own host, and IPv6's former site-local range.
_NOT_PUBLIC = tuple(map(ip_network, ("192.0.0.0/24", "168.63.129.16/32", "fec0::/10")))
_HOST = re.compile(r"[\w.:-]+")


def check_url(url: str, what: str = "url") -> str:
    """Return `url` if it is a web address, or raise InvalidError."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and _HOST.fullmatch(parts.hostname or ""):
            parts.port  # noqa: B018 - raises if it is no port
            return url
    raise InvalidError(f"{what} must be an http:// or https:// address, not {url[:200]!r}.")


def parse_allow_hosts(text: str) -> frozenset[tuple[str, int | None]]:
    """Parse `host` and `host:port` entries, separated by commas."""
    return frozenset(_entry(entry.strip()) for entry in text.split(",") if entry.strip())


def _entry(entry: str) -> tuple[str, int | None]:
    with suppress(ValueError):
        return str(ip_address(entry)), None
    with suppress(ValueError):
        parts = urlsplit(f"//{entry}")
        if parts.netloc == entry and "@" not in entry and _HOST.fullmatch(parts.hostname or ""):
            return _canonical(parts.hostname or ""), parts.port
    raise InvalidError(f"GOFER_ALLOW_HOSTS takes `host` or `host:port` entries, not {entry!r}.")


def _canonical(host: str) -> str:
    with suppress(ValueError):
        return str(ip_address(host))
    return host.lower().rstrip(".")


def _unwrapped(address: Address) -> Address:
    if isinstance(address, IPv4Address) or address.is_loopback or address.is_unspecified:
        return address
    if any(address in network for network in _CARRYING_IPV4):
        return IPv4Address(int(address) & 0xFFFFFFFF)
    return address.sixtofour or address


def _is_public(address: Address) -> bool:
    special = any(address in network for network in _NOT_PUBLIC)
    return address.is_global and not (address.is_multicast or address.is_reserved or special)


def _is_this_machine(address: Address) -> bool:
    return address.is_loopback or address.is_unspecified


@dataclass(frozen=True)
class EgressPolicy:
    allowed: frozenset[tuple[str, int | None]] = frozenset()
    own: frozenset[tuple[str, int]] = frozenset()

    def refusal(
        self, host: str, port: int, address: Address, own: frozenset[Address] = frozenset()
    ) -> str | None:
        """Why `host` is refused when it resolves to `address`. `own` are the stack's on `port`."""
        address = _unwrapped(address)
        place = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        if address in own or (_is_this_machine(address) and any(map(_is_this_machine, own))):
            return f"{place} is one of Gofer's own servers, which runs may never reach."
        names = (_canonical(host), str(address))
        if _is_public(address) or any((n, p) in self.allowed for n in names for p in (None, port)):
            return None
        return (
            f"{place} is a private address, so it was refused. To allow it, add it to "
            f"GOFER_ALLOW_HOSTS: `gofer config allow {place}`."
        )

    async def resolve(self, host: str, port: int) -> list[Address]:
        """The addresses to connect to. Connect to these, not to the name, which may change."""
        own = [a for name, p in self.own if p == port for a in await _lookup(name, port)]
        verdicts = {
            address: self.refusal(host, port, address, frozenset(own))
            for address in await _lookup(host, port)
        }
        if allowed := [address for address, refusal in verdicts.items() if refusal is None]:
            return allowed
        raise RefusedError(next(iter(verdicts.values())))


async def _lookup(host: str, port: int) -> list[Address]:
    with suppress(ValueError):
        return [ip_address(host)]
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise UnreachableError(f"The host name {host} was not found.") from None
    return [ip_address(info[4][0]) for info in found]


async def load_policy(platform: Platform) -> EgressPolicy:
    listed = (await config.current(platform.db)).get("GOFER_ALLOW_HOSTS")
    allowed = parse_allow_hosts(listed.value if listed else "")
    return EgressPolicy(allowed, platform.settings.own_endpoints)
