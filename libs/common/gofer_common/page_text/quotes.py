"""Finding a quote in a page's text, word for word, whatever the case and punctuation."""

import re

WILDCARD = "{#}"
# A reference number, amount or date: words that hold digits, with at least three in all.
VARYING = re.compile(r"(?<!\w)(?=(?:[^\s\d]{0,20}\d){3})\w+(?:[-/.,:#]\w+)*")
_TOKEN = re.compile(r"\{#\}|[^\W_]+")


def occurrences(quote: str, text: str, whole_line: bool = False) -> list[str]:
    """With `whole_line`, "Approved" is not found in "Not approved"."""
    tokens = _TOKEN.findall(quote)
    if not tokens:
        return []
    words = (f"(?>{VARYING.pattern})" if t == WILDCARD else re.escape(t) for t in tokens)
    phrase = r"[\W_]+".join(words)
    if whole_line:
        line = re.compile(rf"[\W_]*({phrase})[\W_]*", re.I)
        return [found[1] for found in map(line.fullmatch, text.splitlines()) if found]
    # Only ASCII has edges here: other scripts may not put spaces between words.
    return re.findall(rf"(?<![a-z0-9]){phrase}(?![a-z0-9])", text, re.I)


def lines_around(found: str, text: str) -> list[str]:
    """The whole lines in which an occurrence stands."""
    start = text.index(found)
    before, after = text[:start].rpartition("\n")[2], text[start + len(found) :].partition("\n")[0]
    return (before + found + after).splitlines()


def generalized(line: str, goal: str) -> str:
    """A receipt's number differs each time; one that the goal gives does not."""
    return VARYING.sub(lambda found: found[0] if occurrences(found[0], goal) else WILDCARD, line)
