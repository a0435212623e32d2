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


def misspelt(word: str, known: list[str]) -> str | None:
    """The name that `word` is so like that it must be a slip. In a short word one letter is."""
    for name in known:
        if len(name) == len(word) > 2:
            wrong = sum(mine != its for mine, its in zip(word, name, strict=True))
            if wrong == 1 or (wrong == 2 and sorted(name) == sorted(word)):
                return name
    return nearest(word, known, 0.82)


def listing(names: Iterable[str]) -> str:
    first = [name[:_LONGEST] for name in islice(names, _MOST_LISTED + 1)]
    return ", ".join(first[:_MOST_LISTED]) + (", …" if len(first) > _MOST_LISTED else "")
