"""The addresses that an author wrote out. Secrets may go to their sites, so no value has a say."""

import re
from urllib.parse import urlsplit

from gofer_common.places import origin, urls_in

_GAP = "\0"  # stands for a template's tag, and is valid in no host
_TAG = re.compile(r"\{[{%#](?:[^{}]|\{[^{}]*\})*\}\}?")
_HOST_THEN_VALUE = re.compile(r"(\w+://(?:[\w-]+[.:])+\w+)\{\{[^{}|]*\}\}(/[^@]*)?")


def in_text(text: str) -> list[str]:
    return [_bare(url) for url in urls_in(_TAG.sub(_GAP, text))]


def in_field(url: str) -> str:
    """In a url field the scheme is optional, and a value can't change a host that is whole."""
    url = url.strip() if "://" in url else f"https://{url.strip()}"
    whole = _HOST_THEN_VALUE.fullmatch(url)
    url = whole[1] if whole else _TAG.sub(_GAP, url)
    return _bare(url) if origin(url) else ""


def _bare(url: str) -> str:
    """Without the user name and the query, where secrets are, and cut off at a template."""
    return origin(url) + urlsplit(url.replace("\\", "/")).path.partition(_GAP)[0]
