"""The operator's proxies, by the `proxy_location` that each one serves."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from python_socks import ProxyConnectionError, ProxyError, ProxyTimeoutError, ProxyType
from python_socks.async_.asyncio import Proxy

from gofer_common import config
from gofer_common.contracts.browser_options import Place, ProxyLocation
from gofer_common.errors import InvalidError, UnreachableError
from gofer_common.platform import Platform

DEFAULT = "RESIDENTIAL"
_KINDS = {"http": ProxyType.HTTP, "socks5": ProxyType.SOCKS5, "socks5h": ProxyType.SOCKS5}
_ENTRY = re.compile(r"([\w-]+)=(\w+://\S+)")
_NEXT_ENTRY = re.compile(r"[\s,]+(?=[\w-]+\s*=\s*\w+://)")


@dataclass(frozen=True)
class Upstream:
    name: str
    url: str = field(repr=False)

    async def connect(
        self, address: str, port: int, limit_s: float
    ) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        """To an address that the policy passed: the proxy must not look the name up anew."""
        url = urlsplit(self.url)
        login = [unquote(part) if part else None for part in (url.username, url.password)]
        proxy = Proxy(_KINDS[url.scheme], url.hostname or "", url.port or 0, login[0], login[1])
        try:
            socket = await proxy.connect(address, port, limit_s)
        except ProxyError as error:
            cause = f"refused the connection ({str(error)[:100]})"
        except (ProxyConnectionError, ProxyTimeoutError, OSError):
            cause = "doesn't answer"
        else:
            return await asyncio.open_connection(sock=socket)
        raise UnreachableError(f"The proxy for {self.name} {cause}.")


def parse(text: str) -> dict[str, Upstream]:
    """`LOCATION=URL` entries, separated by commas or white space."""
    return {each.name: each for each in map(_entry, _NEXT_ENTRY.split(text.strip(", \r\n")))}


def _entry(text: str) -> Upstream:
    with suppress(ValueError):  # whose message may quote a password
        if found := _ENTRY.fullmatch(re.sub(r"\s*=\s*", "=", text, count=1)):
            url = urlsplit(found[2])
            if url.scheme in _KINDS and url.hostname and url.port and found[1].upper() != "NONE":
                return Upstream(found[1].upper(), found[2])
    raise ValueError(
        "must be entries such as US-CA=http://user:password@host:port, with http or socks5, "
        "separated by commas"
    )


def name_of(location: ProxyLocation) -> str:
    if not isinstance(location, Place):
        return (location or DEFAULT).upper()
    parts = [part for part in (location.country, location.subdivision, location.city) if part]
    name = "-".join(part.strip().upper().replace(" ", "_") for part in parts)
    return name if len(parts) > 1 else f"{DEFAULT}_{name}"


async def find(platform: Platform, location: ProxyLocation) -> Upstream | None:
    """None for a direct connection, which is never a stand-in for a place."""
    name = name_of(location)
    if name == "NONE":
        return None
    setting = (await config.current(platform.db)).get("GOFER_PROXIES")
    proxies = parse(await config.secret(platform, setting)) if setting else {}
    if name in proxies or not location or (name == DEFAULT and not proxies):
        return proxies.get(name)
    raise InvalidError(
        f"No proxy is set up for the proxy_location {name}. Use {' or '.join([*proxies, 'NONE'])}, "
        "or have the operator add one: `gofer config set proxies`."
    )
