"""What the validator is shown of the pages that came before the current one."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

_MAX_CHARS = 6_000
_LINE_CHARS = 600
_REF = re.compile(r"\[[a-z]?\d+\] ")
_WORD = re.compile(r"\w{3,}|\d+")


class _Line(NamedTuple):
    text: str
    nth: int  # on its page: each card of a list repeats its labels


def excerpt(seen: list[str], current: str, topic: str) -> str:
    """Their lines that are no longer shown. Of too many, those that say most about the topic."""
    shown = set(_lines(current))
    gone = list(dict.fromkeys(line for text in seen for line in _lines(text) if line not in shown))
    wanted = _words(topic)
    kept, room = set(), _MAX_CHARS
    # Among equals, the latest come first.
    for line in reversed(sorted(gone, key=lambda line: len(_words(line.text) & wanted))):  # noqa: C413
        if len(line.text) < room:
            kept.add(line)
            room -= len(line.text) + 1
    if not kept:
        return ""
    text = "\n".join(line.text for line in gone if line in kept).replace("</earlier", "< /earlier")
    which = "What" if len(kept) == len(gone) else "A part of what"
    return f"{which} earlier pages showed, oldest first:\n<earlier>\n{text}\n</earlier>\n\n"


def _lines(page: str) -> Iterator[_Line]:
    counts = Counter[str]()
    for line in _REF.sub("", page).splitlines():
        if text := line.strip()[:_LINE_CHARS]:
            counts[text] += 1
            yield _Line(text, counts[text])


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
