"""Whether a value that the model wrote comes from what it was given."""

import calendar
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_AMOUNT = re.compile(r"-?(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*|0)(?:\.\d+)?")
_ISO_DATE = re.compile(r"\b\d\d(\d\d)-(0[1-9]|1[0-2])-\d\d")


class Sources:
    """A value may be given text reordered, repunctuated, or spread over several boxes."""

    def __init__(self, *given: Any) -> None:
        texts = list(_leaves(given))
        words = [*texts, *(word.strip(".,;:$€£") for text in texts for word in text.split())]
        self._tokens = {_plain(token) for text in texts for token in _tokens(text)}
        self._wholes = {"".join(_tokens(word)) for word in words}
        self._amounts = {_amount(word) for word in words} - {None}
        for year, month in _ISO_DATE.findall(" ".join(texts)):
            names = calendar.month_name[int(month)], calendar.month_abbr[int(month)]
            self._tokens |= {_plain(year), *map(str.casefold, names)}

    def invented(self, values: dict[str, str]) -> list[str]:
        """The fields whose values were not given. `values` is in the form's order."""
        joined = ["".join(_tokens(value)) for value in values.values()]
        spread = {
            at
            for start in range(len(joined))
            for end in range(start + 2, min(start + 40, len(joined)) + 1)
            if "".join(joined[start:end]) in self._wholes
            for at in range(start, end)
        }
        return [
            name
            for at, (name, value) in enumerate(values.items())
            if at not in spread and not self._has(value)
        ]

    def _has(self, value: str) -> bool:
        tokens = _tokens(value)
        if (amount := _amount(value.strip("$€£ "))) is not None:
            if amount in self._amounts:
                return True
            if not value.isdigit():  # or its sign and its point could be anywhere
                return False
        return "".join(tokens) in self._wholes or all(
            _plain(token) in self._tokens or self._is_initial(token) for token in tokens
        )

    def _is_initial(self, token: str) -> bool:
        return len(token) == 1 and token.isalpha() and any(t[0] == token for t in self._tokens)


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _leaves(member)
    elif isinstance(value, bool):
        yield "yes true x" if value else "no false"
    elif value is not None:
        yield str(value)


def _tokens(text: str) -> list[str]:
    """Chinese, Japanese and Thai have no spaces between words, so each letter is a token."""
    return _TOKEN.findall(re.sub("[\u0e00-\u0eff\u3040-\u9fff]", r" \g<0> ", text.casefold()))


def _plain(token: str) -> str:
    """A day or a month may gain or lose its zero. An id may not."""
    return token.zfill(2) if token.isdigit() else token


def _amount(text: str) -> Decimal | None:
    return Decimal(text.replace(",", "")) if _AMOUNT.fullmatch(text) else None
