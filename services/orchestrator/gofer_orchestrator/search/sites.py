"""The `site:` filter in a query."""

import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

import idna

from gofer_common.errors import InvalidError
from gofer_common.places import origin

_ANY = re.compile(r"(?<!\w)site:", re.I)
_PLAIN = re.compile(
    r"(?<!\S)site:(?:https?://)?(?:\*?\.)?(?P<domain>[\w-]+(?:\.[\w-]+)*)\.?(?P<path>/[^\s*]*)?"
    r"(?!\S)",
    re.I,
)
_GROUPING = re.compile(r"[()|]|\bOR\b")
_QUOTE = re.compile('["\u201c\u201d]')


@dataclass(frozen=True)
class Site:
    domain: str
    path: str

    def holds(self, link: str) -> bool:
        host = (urlsplit(origin(link)).hostname or "").rstrip(".")
        path = unquote(urlsplit(link).path).lower()
        return f".{host}".endswith(f".{self.domain}") and f"{path}/".startswith(self.path)


def _only(query: str) -> Site | None:
    if len(_ANY.findall(query)) != 1 or not (found := _PLAIN.search(query)):
        return None
    domain = found["domain"].lower()
    with suppress(idna.IDNAError):
        domain = idna.encode(domain, uts46=True).decode()
    return Site(domain, unquote(urlsplit(found["path"] or "/").path).lower())


def for_google(query: str) -> Site | None:
    """None if Google alone can say what the query means."""
    return None if _GROUPING.search(query) or _QUOTE.search(query) else _only(query)


def for_exa(query: str) -> tuple[str, Site | None]:
    """The query without its filter, and the filter."""
    if not (named := _ANY.search(query)):
        return query, None
    site, is_quoted = _only(query), len(_QUOTE.findall(query[: named.start()])) % 2
    if not site or site.path != "/" or is_quoted or _GROUPING.search(query):
        raise InvalidError(
            "Exa takes one site:domain filter, with no path, minus, OR, | or parentheses. "
            "Simplify the query, or use the provider google."
        )
    return " ".join(_PLAIN.sub("", query).split()) or site.domain, site
