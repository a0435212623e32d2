"""Puts values into a URL as data."""

import re
from urllib.parse import quote

from gofer_common.errors import InvalidError
from gofer_orchestrator.templates.budget import budget
from gofer_orchestrator.templates.data import Encoded, Piece, Safe, as_text

MAX_URL_CHARACTERS = 100_000
_MAX_PIECES = 2_000
_RESERVED = "/?#&=%:@!$'()*+,;[]"
_IN_AUTHORITY = re.compile(r"(?:[a-zA-Z][\w+.-]*://)?(?:[^/?#]*@)?([^/?#@]*)")


def assemble(pieces: list[Piece]) -> str:
    texts = [as_text(piece.value) for piece in pieces[:_MAX_PIECES]]
    if len(pieces) > _MAX_PIECES or sum(map(len, texts)) > MAX_URL_CHARACTERS:
        raise InvalidError(
            f"The URL has more than {MAX_URL_CHARACTERS:,} characters or {_MAX_PIECES:,} parts."
        )
    url, base = "", None
    for index, (piece, text) in enumerate(zip(budget().paced(pieces), texts, strict=True)):
        if piece.is_literal or isinstance(text, Safe):
            url = (url + text).lstrip()
        elif not url and base is None:
            url = base = text.strip()
        elif text.startswith("/") and url == base:
            url += quote(text, safe=_RESERVED)
        elif authority := _IN_AUTHORITY.fullmatch(url):
            rest = "".join(each.value for each in pieces[index:] if each.is_literal)
            url += _in_authority(text, authority[1], rest)
        else:
            url += _as_data(text, url)
    return url.strip()


def _as_data(text: str, before: str) -> str:
    encoded = text if isinstance(text, Encoded) else quote(text, safe="")
    in_path = not re.search(r"[?#]", before)
    # No encoding helps here: clients read %2E%2E as "the folder above" too.
    if text and in_path and {".", ".."} & {*(before.rpartition("/")[2] + encoded).split("/")}:
        raise InvalidError(f"The value {text[:100]!r} would lead to another path of the URL.")
    return encoded


def _in_authority(text: str, host: str, rest: str) -> str:
    """`host` is as much of it as came before the value, and `rest` the author's text after it."""
    if re.match(r"[^/?#]*@", rest):  # a user name or a password
        return text if isinstance(text, Encoded) else quote(text, safe="")
    if host.endswith(":"):
        allowed = r"\d+"
    elif not host:
        allowed = r"[\w.-]+(:\d+)?"
    elif host.endswith((".", "-")) or (re.match(r"[\w-]*\.", rest) and host.isalnum()):
        allowed = r"[\w.-]*"  # the author has left a gap in the name
    elif not text or text.startswith(("/", "?", "#")):
        return quote(text, safe=_RESERVED)
    else:
        raise InvalidError(
            f"The value {text[:100]!r} would change the URL's host. After {host} it must start "
            "with /, or write the / in the URL."
        )
    if not re.fullmatch(allowed, text):
        raise InvalidError(f"The value {text[:100]!r} can't be part of the URL's host or port.")
    return text
