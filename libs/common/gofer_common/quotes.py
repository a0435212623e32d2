"""Finding a quote in a page's text, word for word, whatever the case and punctuation."""

import re

WILDCARD = "{#}"
# A reference number, amount or date: words that hold digits, with at least three in all.
VARYING = re.compile(r"(?<!\w)(?=(?:[^\s\d]{0,20}\d){3})\w+(?:[-/.,:#]\w+)*")
_TOKEN = re.compile(r"\{#\}|[^\W_]+")


def occurrences(quote: str, text: str) -> list[str]:
    tokens = _TOKEN.findall(quote)
    if not tokens:
        return []
    words = (f"(?>{VARYING.pattern})" if t == WILDCARD else re.escape(t) for t in tokens)
    # Only ASCII has edges here: other scripts may not put spaces between words.
    pattern = r"(?<![a-z0-9])" + r"[\W_]+".join(words) + r"(?![a-z0-9])"
    return re.findall(pattern, text, re.I)
