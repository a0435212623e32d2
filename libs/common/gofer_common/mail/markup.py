"""The HTML of an email: cleaned, given a footer, and written as plain text.

Only the listed things are removed, so a whole document keeps its head, styles and layout. Each
tag is written anew and all else is escaped, so a mail client finds no tag that wasn't seen here.
"""

import html
import re
from html.entities import html5
from html.parser import HTMLParser

Attributes = list[tuple[str, str | None]]

_REMOVED_WITH_CONTENT = ("script", "iframe", "object", "svg", "math")
_SCHEMES = ("http", "https", "mailto", "tel", "cid")
_SOURCES = ("src", "srcset", "background", "poster", "lowsrc", "dynsrc")
_LINKS = ("href", "xlink:href", "action", "formaction", "cite", "ping", "longdesc", "data")
_NAME = re.compile(r"[a-z][\w:.-]*", re.A)
_SCHEME = re.compile(r"([a-z][a-z\d+.-]*):")
_REFERENCE = re.compile(r"&([a-zA-Z][a-zA-Z\d]*[;=]?)")
_AMPERSAND = "\U0010fffd"  # a private character, which stands in for one
# Outlook reads the markup in `<!--[if mso]> ... <![endif]-->`.
_COMMENT = re.compile(r"(\[if [^<>]*\]>(?:<!)?)?(.*?)(<!\[endif\])?", re.S)


def clean(source: str) -> str:
    cleaner = _Cleaner()
    cleaner.feed(source)
    # Not `close()`, which takes quadratic time over tags that never end.
    cleaner.handle_data(html.unescape(cleaner.rawdata))
    return "".join(cleaner.kept)


def with_footer(cleaned: str, footer: str) -> str:
    for end in ("</body>", "</html>"):
        before, found, after = cleaned.rpartition(end)
        if found:
            return before + footer + found + after
    return cleaned + footer


def as_text(markup: str) -> str:
    from inscriptis import get_text
    from inscriptis.css_profiles import CSS_PROFILES
    from inscriptis.model.config import ParserConfig

    config = ParserConfig(css=CSS_PROFILES["strict"], display_links=True, display_images=True)
    # inscriptis decodes text that is already decoded, and once more for each table around it.
    text = str(get_text(markup.replace("&amp;", _AMPERSAND), config))
    return text.replace(_AMPERSAND, "&").strip()


class _Tag(HTMLParser):
    """Reads attributes as browsers do. Python's own finds entities in `&copy=2` and `&region`."""

    def __init__(self, written: str) -> None:
        super().__init__()
        self.attributes: Attributes = []
        self.feed(_REFERENCE.sub(lambda m: m[0] if m[1] in html5 else f"&amp;{m[1]}", written))

    def handle_starttag(self, tag: str, attrs: Attributes) -> None:
        self.attributes = attrs


class _Cleaner(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.kept: list[str] = []
        self._removing: list[str] = []  # the element being removed, once for each level of it
        self._in_style = False

    def handle_starttag(self, tag: str, attrs: Attributes, end: str = ">") -> None:
        if "&" in (source := self.get_starttag_text() or ""):
            attrs = _Tag(source).attributes
        if self._removing:
            self._removing += [tag] * (tag == self._removing[0])
        elif tag in _REMOVED_WITH_CONTENT:
            self._removing.append(tag)
        elif _NAME.fullmatch(tag) and tag != "embed" and not _is_refresh(tag, attrs):
            written = [
                f" {name}" if value is None else f' {name}="{html.escape(value)}"'
                for name, value in attrs
                if _is_kept(name, value or "")
            ]
            self.kept.append(f"<{tag}{''.join(written)}{end}")
            self._in_style = tag == "style"

    def handle_startendtag(self, tag: str, attrs: Attributes) -> None:
        if not self._removing and tag not in _REMOVED_WITH_CONTENT:
            self.handle_starttag(tag, attrs, " />")

    def handle_endtag(self, tag: str) -> None:
        self._in_style = False
        if self._removing:
            if tag == self._removing[0]:
                self._removing.pop()
        elif _NAME.fullmatch(tag) and tag not in (*_REMOVED_WITH_CONTENT, "embed"):
            self.kept.append(f"</{tag}>")

    def handle_data(self, data: str) -> None:
        if not self._removing:
            # CSS has no entities, and an escape of its own.
            text = data.replace("<", "\\3c ") if self._in_style else html.escape(data, quote=False)
            self.kept.append(text)

    def handle_comment(self, data: str) -> None:
        parts = _COMMENT.fullmatch(data)
        if parts and not self._removing:
            opening, inside, closing = parts.groups("")
            self.kept.append(f"<!--{opening}{clean(inside)}{closing}-->")

    def handle_decl(self, decl: str) -> None:
        if not self._removing and "<" not in decl:
            self.kept.append(f"<!{decl}>")

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """As browsers read `<![...]>`. Python's own raises on most of them."""
        return self.parse_bogus_comment(i)


def _is_refresh(tag: str, attrs: Attributes) -> bool:
    directives = ((value or "").strip().lower() for name, value in attrs if name == "http-equiv")
    return tag == "meta" and "refresh" in directives


def _is_kept(name: str, value: str) -> bool:
    if name.startswith("on") or not _NAME.fullmatch(name):
        return False
    if name not in _SOURCES + _LINKS:
        return True
    addresses = value.split(",") if name == "srcset" else [value]
    return all(_is_allowed(address, name in _SOURCES) for address in addresses)


def _is_allowed(address: str, is_source: bool) -> bool:
    squeezed = re.sub(r"[\x00-\x20]", "", address).lower()  # browsers skip these
    scheme = _SCHEME.match(squeezed)
    return not scheme or scheme[1] in _SCHEMES or (is_source and squeezed.startswith("data:image/"))
