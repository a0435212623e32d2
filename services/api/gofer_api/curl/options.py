"""Sorts a command's words into curl's options."""

import re
from collections.abc import Iterator

from gofer_common.errors import InvalidError

_SHORT = {
    **{"H": "header", "b": "cookie", "u": "user", "X": "request", "G": "get", "d": "data"},
    **{"F": "form", "A": "user-agent", "e": "referer", "I": "head", "L": "location"},
    **{"m": "max-time", "g": "globoff", "s": "silent", "S": "show-error", "v": "verbose"},
    **{"i": "include", "f": "fail", "o": "output", "x": "proxy", "T": "upload-file", "K": "config"},
    **{"c": "cookie-jar", "w": "write-out", "E": "cert", "U": "proxy-user", "D": "dump-header"},
    **{"k": "insecure", "r": "range", "C": "continue-at"},
}
DATA = ("data", "data-ascii", "data-binary", "data-raw", "data-urlencode", "json")
_WITH_VALUE = (
    *DATA,
    *("header", "cookie", "user", "request", "form", "form-string", "user-agent", "referer"),
    *("max-time", "url", "oauth2-bearer"),
)
_SWITCHES = ("get", "head", "location", "globoff")
# They ask for what the block does anyway, or are about curl's own display.
_NEEDLESS = ("compressed", "silent", "show-error", "verbose", "include", "fail", "basic", "http1.1")
_UNUSED_WITH_VALUE = (
    *("output", "proxy", "upload-file", "config", "cookie-jar", "write-out", "cert", "key"),
    *("proxy-user", "dump-header", "range", "continue-at", "cacert", "connect-timeout", "retry"),
    *("resolve", "max-redirs", "aws-sigv4", "unix-socket", "limit-rate", "url-query"),
)


def read(words: list[str], warnings: list[str]) -> list[tuple[str, str]]:
    """Each option's long name and its value, in order. An address is the option `url`."""
    if not words or not re.fullmatch(r"(.*[/\\])?curl(\.exe)?", words[0], re.I):
        raise InvalidError("This is no cURL command: it must start with curl.")
    options, rest = [], iter(words[1:])
    for word in rest:
        for name, value in _names(word):
            if value is None and name in _WITH_VALUE + _UNUSED_WITH_VALUE:
                value = next(rest, None)
                if value is None:
                    raise InvalidError(f"The option --{name} has no value.")
            if name in _WITH_VALUE + _SWITCHES:
                options.append((name, value or ""))
            elif name not in _NEEDLESS:
                dashes = "-" if len(name) == 1 else "--"
                warnings.append(
                    f"The option {dashes}{name[:50]} is not supported, and was left out."
                )
    return options


def _names(word: str) -> Iterator[tuple[str, str | None]]:
    if word.startswith("--"):
        name, equals, value = word[2:].partition("=")
        yield name, value if equals else None
    elif word.startswith("-"):
        for at, letter in enumerate(word[1:], 2):
            name = _SHORT.get(letter, letter)
            if name in _WITH_VALUE + _UNUSED_WITH_VALUE:
                yield name, word[at:] or None
                return
            yield name, None
    else:
        yield "url", word
