"""Splits a command into words, as bash or Windows' cmd would, but expanding nothing."""

import re
from contextlib import suppress

from gofer_common.errors import InvalidError

# A caret that quotes a word or ends a line, before any quote of bash's.
_FOR_CMD = re.compile(r"""[^']*?\s\^["\n]|\s*curl\.exe\s+\"""")
_BASH = re.compile(
    r"""(?P<joined>\\[ \t]*\n)|(?P<gap>[ \t\n\xa0]+)|'(?P<single>[^']*+)'"""
    r"""|\$'(?P<ansi>(?:[^'\\]|\\.)*+)'|"(?P<double>(?:[^"\\]|\\.)*+)"|\\(?P<escaped>.?)"""
    r"""|(?P<end>[;|]|(?<=[\s'"])[&<>#]|&&)|(?P<plain>[^'"][\w/:.=%-]*+)""",
    re.S,
)
_ANSI = re.compile(
    r"(?P<bytes>(?:\\x[\da-fA-F]{1,2}|\\[0-7]{1,3})+)"
    r"|\\(?:u(?P<short>[\da-fA-F]{1,4})|U(?P<long>000[\da-fA-F]{5})|(?P<other>.))",
    re.S,
)
_LETTERS = dict(zip("abefnrtv\\'\"?", "\a\b\x1b\f\n\r\t\v\\'\"?", strict=True))
_CARET_QUOTED = re.compile(r'\^"((?:\^\\\^.|\^[^"]|[^^])*+)\^"', re.S)
_CMD = re.compile(
    rf'(?P<caret>{_CARET_QUOTED.pattern})|(?P<gap>\s+|\^\n)|"(?P<quoted>(?:\\.|""|[^"\\])*+)"'
    r'|(?P<end>[&|<>])|\^(?P<escaped>[^"])|(?P<plain>[^"^])',
    re.S,
)
_EXPANDS = re.compile(r"(?<!\\)[$`]")
_UNCLOSED = "The command has a quote that is never closed. Copy all of it."


def split(command: str, warnings: list[str]) -> list[str]:
    command = command.replace("\r\n", "\n").strip().removeprefix("$ ")
    is_cmd = bool(_FOR_CMD.match(command))
    words: list[list[str]] = [[]]
    at = 0
    while at < len(command):
        if not (piece := (_CMD if is_cmd else _BASH).match(command, at)):
            raise InvalidError(_UNCLOSED)
        at, kind = piece.end(), piece.lastgroup or ""
        if kind == "end":
            if command[at:].strip():
                warnings.append(f"What follows the command's {piece[0]} was left out.")
            break
        if kind == "gap":
            words.append([])
        elif kind != "joined":
            words[-1].append(_text(kind, piece[kind]))
            if not is_cmd and kind in ("double", "plain") and _EXPANDS.search(piece[0]):
                warnings.append("Shell variables and commands were kept as text, not filled in.")
    return [_joined(word) for word in words if word]


def _joined(pieces: list[str]) -> str:
    """Browsers write a character beyond 16 bits as two escapes."""
    return "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _text(kind: str, piece: str) -> str:
    if kind == "ansi":
        return _ANSI.sub(_unescaped, piece)
    if kind == "double":
        return re.sub(r'\\(?:\n|([$`"\\]))', r"\1", piece)
    if kind == "caret":  # browsers escape once for curl, with \, and then for cmd, with ^
        return re.sub(r'\\([\\"])', r"\1", re.sub(r"\^\n?(.)", r"\1", piece[2:-2], flags=re.S))
    if kind == "quoted":  # here a backslash is special only before a quote
        return re.sub(r'(\\++)("|\Z)?|""', _before_quote, piece)
    return piece


def _before_quote(found: re.Match[str]) -> str:
    if found[0] == '""':
        return '"'
    return found[0] if found[2] is None else "\\" * (len(found[1]) // 2) + found[2]


def _unescaped(found: re.Match[str]) -> str:
    if found["bytes"]:
        codes = found["bytes"].split("\\")[1:]
        raw = bytes(int(c[1:], 16) if c[0] == "x" else int(c, 8) % 256 for c in codes)
        with suppress(UnicodeDecodeError):
            return raw.decode()
        return raw.decode("latin-1")  # Firefox and Safari write é as \xe9
    if digits := found["short"] or found["long"]:
        return chr(int(digits, 16))
    return _LETTERS.get(found["other"], found[0])
