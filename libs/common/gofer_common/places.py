"""Origins, and the patterns by which a routine knows a page."""

import re
from urllib.parse import urlsplit

_DEFAULT_PORTS = {"http": 80, "https": 443}


def origin(url: str) -> str:
    """`scheme://host[:port]` as a browser writes it, or "" if `url` is no web address."""
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna").decode()
        port = parts.port
    except ValueError:
        return ""
    if parts.scheme not in _DEFAULT_PORTS or not host:
        return ""
    host = f"[{host}]" if ":" in host else host
    suffix = "" if port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{port}"
    return f"{parts.scheme}://{host}{suffix}"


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
