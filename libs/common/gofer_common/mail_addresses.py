"""Email addresses, as people write them."""

import re
from dataclasses import dataclass

import idna

from gofer_common.errors import InvalidError

MAX_CHARACTERS = 20_000

_BARE = r"""[^\s,;<>()"@]++@[^\s,;<>()"]++"""
_ENTRY = re.compile(
    rf"""(?:"(?P<quoted>(?:[^"\\\r\n]|\\.)*+)"|(?P<name>{_BARE}|[^<>@;"\r\n]*+))"""
    rf"[ \t]*+<\s*+(?P<enclosed>{_BARE})\s*+>"
    rf"|(?P<bare>{_BARE})(?:[ \t]*+\((?P<comment>[^()\r\n]*+)\))?"
)
_SEPARATORS = re.compile(r"[\s,;]*")
# Without quotes, `bob, Ada <…>` and `bob.x.test Ada <…>` may hide a mistyped address.
_DOUBTFUL_NAME = re.compile(r",|\w\.[a-z]{2,}\s+\S")
_LOCAL = re.compile(r"[\w!#$%&'*+/=?^`{|}~.-]{1,64}", re.A)


@dataclass(frozen=True)
class Mailbox:
    address: str
    name: str = ""


def parse(text: str, field: str) -> list[Mailbox]:
    """Commas, semicolons, spaces or lines part them. Whatever is no address is an error."""
    if len(text) > MAX_CHARACTERS:
        raise InvalidError(f"{field} is longer than {MAX_CHARACTERS:,} characters.")
    found, at = [], 0
    while (gap := _SEPARATORS.match(text, at)) and gap.end() < len(text):
        entry = _ENTRY.match(text, gap.end())
        if not entry:
            raise InvalidError(f"{field} has no email address at {text[gap.end() :][:60]!r}.")
        if _DOUBTFUL_NAME.search(entry["name"] or ""):
            raise InvalidError(
                f"{field} has {entry['name'].strip()[:60]!r}, which is no email address. "
                "If it is all one name, put it in double quotes."
            )
        quoted = re.sub(r"\\(.)", r"\1", entry["quoted"] or "")
        name = one_line(quoted or entry["name"] or entry["comment"] or "")[:200]
        found.append(Mailbox(_address(entry["enclosed"] or entry["bare"], field), name))
        at = entry.end()
    return found


def parse_one(text: str, field: str) -> Mailbox:
    found = parse(text, field)
    if len(found) != 1:
        raise InvalidError(f"{field} must be one email address.")
    return found[0]


def one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text).strip()


def _address(written: str, field: str) -> str:
    local, _, domain = written.removeprefix("mailto:").partition("@")
    try:
        domain = idna.encode(domain.rstrip("."), uts46=True).decode()
    except UnicodeError:
        domain = ""
    if not (domain and _LOCAL.fullmatch(local)):
        hint = "" if local.isascii() else " The part before the @ must be ASCII."
        raise InvalidError(f"{field} has {written[:100]!r}, which is no email address.{hint}")
    return f"{local}@{domain}"
