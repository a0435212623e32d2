"""How a field wants its date written, as far as its hints leave no doubt."""

import re

_PART = r"([a-z]{1,4}|\d{1,4})"
_THREE_PARTS = re.compile(rf"(?<!\w)(?={_PART}( ?[./-] ?| ){_PART}\2{_PART}(?!\w))", re.I)
_LETTERS = {
    "%d": "dd?|tt|jj|gg",
    "%m": "mm?",
    "%b": "mmm|mon",
    "%Y": "y|yyyy|jjjj|aaaa",
    "%y": "yy|aa",
}
_MONTHS = 12


def layout_in(hints: list[str]) -> str | None:
    """For `strftime`: from "dd/mm/yyyy", or from an example such as "31.12.2030"."""
    found = set()
    for hint in hints:
        for first, separator, *rest in _THREE_PARTS.findall(hint):
            parts = [first.lower(), *map(str.lower, rest)]
            codes = _by_example(parts) if "".join(parts).isdigit() else [*map(_by_letters, parts)]
            if sorted(code.lower().replace("b", "m") for code in codes) == ["%d", "%m", "%y"]:
                found.add(separator.join(codes))
    return found.pop() if len(found) == 1 else None


def _by_letters(part: str) -> str:
    return next((code for code, letters in _LETTERS.items() if re.fullmatch(letters, part)), "")


def _by_example(parts: list[str]) -> list[str]:
    sizes = [len(part) == len("yyyy") for part in parts]
    late = [int(part) > _MONTHS for part in parts]
    if sizes == [True, False, False] and not late[1]:
        return ["%Y", "%m", "%d"]
    if sizes == [False, False, True] and late[0] != late[1]:
        return ["%d", "%m", "%Y"] if late[0] else ["%m", "%d", "%Y"]
    return []
