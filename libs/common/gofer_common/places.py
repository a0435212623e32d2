"""Origins, and the patterns by which a routine knows a page."""

import re
from collections.abc import Iterable
from ipaddress import IPv6Address
from urllib.parse import urlsplit

import idna

START_PAGE = "."  # as a pattern: the page that the block starts on, whichever that is
ANY_PART = "{}"  # in a pattern: a part of the path that follows the inputs

_DEFAULT_PORTS = {"http": 80, "https": 443}
_WRITTEN_URL = re.compile(r"""https?://[^\s<>"'`]+""", re.IGNORECASE)


def origin(url: str) -> str:
    """`scheme://host[:port]` as a browser writes it, or "" if `url` is no web address."""
    try:
        parts = urlsplit(url.replace("\\", "/"))  # to a browser, a backslash ends the host
        host = _written_host(parts.hostname or "")
        port = parts.port
    except ValueError:
        return ""
    if parts.scheme not in _DEFAULT_PORTS or not host:
        return ""
    suffix = "" if port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{port}"
    return f"{parts.scheme}://{host}{suffix}"


def host_and_port(url: str) -> tuple[str, int]:
    """Of a web address."""
    parts = urlsplit(url)
    return parts.hostname or "", parts.port or _DEFAULT_PORTS[parts.scheme]


def urls_in(text: str) -> list[str]:
    """The web addresses that are written out in prose."""
    return [url for found in _WRITTEN_URL.findall(text) if origin(url := found.rstrip(".,;:!?)]}"))]


def _written_host(host: str) -> str:
    if ":" in host:
        return f"[{IPv6Address(host)}]"
    # Not Python's own codec, whose older rules turn faß.de into another owner's fass.de.
    host = host if host.isascii() else idna.encode(host, uts46=True).decode()
    return host if re.fullmatch(r"[\w.-]+", host) else ""


def pattern(url: str, start_url: str | None) -> str:
    """The page's path, with `*` for each part that holds a digit, and no query.

    The origin is left out when it is the start page's, so that a routine can move to another host.
    """
    home = origin(url)
    if not home:
        return url.partition(":")[0] + ":"
    parts = [part.partition(";")[0] for part in urlsplit(url).path.split("/")]
    path = "/".join("*" if re.search(r"\d", part) else part for part in parts) or "/"
    return path if home == origin(start_url or "") else home + path


def view(url: str) -> str:
    """The page's pattern, with that of the route which a single-page app keeps after `#`."""
    route = urlsplit(url).fragment.removeprefix("!")
    inner = f"#{pattern(origin(url) + route, url)}" if route.startswith("/") else ""
    return pattern(url, url) + inner


def matches(learned: str, url: str, start_url: str | None) -> bool:
    """Whether `url` is the page that a routine knows by the pattern `learned`."""
    here = pattern(url, start_url)
    if learned == START_PAGE:
        return here == pattern(start_url or "", start_url)
    wanted, found = learned.split("/"), here.split("/")
    return len(wanted) == len(found) and all(
        part in (ANY_PART, given) for part, given in zip(wanted, found, strict=True)
    )


def origins_of(websites: Iterable[str]) -> list[str]:
    """Of the entries in a password manager: a bare host gets https, and an app's is left out."""
    urls = (text if "://" in text else f"https://{text}" for text in map(str.strip, websites))
    return list(dict.fromkeys(filter(None, map(origin, urls))))
