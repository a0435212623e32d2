"""What a mistyped name was meant to be."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice

_LONGEST = 200
_MOST_COMPARED = 500
_MOST_LISTED = 20


def nearest(word: str, known: Iterable[str], likeness: float = 0.7) -> str | None:
    candidates = {name[:_LONGEST].lower(): name for name in islice(known, _MOST_COMPARED)}
    found = get_close_matches(word[:_LONGEST].lower(), candidates, 1, likeness)
    return candidates[found[0]] if found else None


def listing(names: Iterable[str]) -> str:
    first = [name[:_LONGEST] for name in islice(names, _MOST_LISTED + 1)]
    return ", ".join(first[:_MOST_LISTED]) + (", …" if len(first) > _MOST_LISTED else "")
