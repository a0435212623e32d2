"""Replacing secrets by their placeholders, however a page or a server spells them."""

import base64
import html
import json
import re
from functools import cached_property
from typing import Any

# A shorter secret would eat ordinary text, so it is replaced only where it is a whole value.
_MASKED_ANYWHERE = 5
_CUT_ANYWHERE = 24  # so long a start gives a secret away, whatever follows it
_BASE64 = {"+": "(?:[-+]|%2B)", "/": r"(?:[/_]|%2F|\\/)"}


class Masks:
    def __init__(self) -> None:
        self._masks: dict[str, tuple[str, str]] = {}

    def __bool__(self) -> bool:
        return bool(self._masks)

    @property
    def secrets(self) -> list[str]:
        return list(self._masks)

    def hide(self, secret: str, placeholder: str) -> None:
        if secret.strip() and self._masks.get(secret, (None, None))[1] != placeholder:
            vars(self).pop("_compiled", None)
            long = len(secret) >= _MASKED_ANYWHERE
            pattern = _spellings(secret) if long else rf"\A{re.escape(secret)}\Z"
            self._masks[secret] = (pattern, placeholder)

    def scrub(self, text: str) -> str:
        """In one pass, longest secret first, so that a placeholder is never scrubbed itself."""
        if not self._masks:
            return text
        pattern, placeholders = self._compiled
        return pattern.sub(
            lambda found: placeholders[found.lastindex - 1] if found.lastindex else found[0], text
        )

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where secrets stand in it."""
        found = self._compiled[0].finditer(text) if self._masks else ()
        return [each.span() for each in found if each.lastindex]

    @cached_property
    def _compiled(self) -> tuple[re.Pattern[str], list[str]]:
        masks = [self._masks[secret] for secret in sorted(self._masks, key=len, reverse=True)]
        placeholders = [placeholder for _, placeholder in masks]
        either = [*map(re.escape, placeholders), *(f"({spelled})" for spelled, _ in masks)]
        return re.compile("|".join(either)), placeholders

    def scrub_json(self, value: Any) -> Any:
        if not self._masks:
            return value
        if isinstance(value, dict):
            return {self._scrub_key(key): self.scrub_json(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.scrub_json(item) for item in value]
        return self.scrub(value) if isinstance(value, str) else value

    def _scrub_key(self, key: Any) -> Any:
        # A plain word is a field's name, even when someone's password is "password".
        return self.scrub(key) if isinstance(key, str) and not re.fullmatch("[a-z_]+", key) else key


def _spellings(secret: str) -> str:
    """The secret as it is, cut short, in base64, or with any characters escaped."""
    characters = list(map(_escaped, secret))
    # Long text is clipped with an ellipsis, which may fall inside the secret.
    clipped = [
        "".join(characters[:length]) + "(?=…)"
        for length in range(_MASKED_ANYWHERE, min(len(secret), _CUT_ANYWHERE))
    ]
    cut = ["".join(characters[:_CUT_ANYWHERE]) + r"[^\s\"'<>&]*"] * (len(secret) > _CUT_ANYWHERE)
    plain = "|".join(["".join(characters), *cut, *clipped])
    return "|".join(
        [
            f"(?i:(?={''.join(characters[:_MASKED_ANYWHERE])})(?:{plain}))",
            *_in_base64(secret.encode()),
        ]
    )


def _escaped(character: str) -> str:
    """For a URL (once or twice), for HTML or for JSON."""
    code = ord(character)
    forms = {character, html.escape(character), json.dumps(character)[1:-1]}
    forms |= {"".join(f"{mark}{byte:02x}" for byte in character.encode()) for mark in ("%", "%25")}
    if not (character.isascii() and character.isalnum()):
        forms |= {
            f"&#{code};",
            f"&#{code:03};",
            f"&#x{code:x};",
            f"\\u{code:04x}",
            f"\\{character}",
        }
    options = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
    # A page's text comes with its white space collapsed.
    return f"(?:{options}|\\+)?" if character.isspace() else f"(?:{options})"


def _in_base64(secret: bytes) -> list[str]:
    """Inside longer data, such as `user:password`, it may begin at any of three bytes."""
    patterns = []
    for shift in range(3):
        encoded = base64.b64encode(bytes(shift) + secret).decode()
        start, end = -(-shift * 4 // 3), (shift + len(secret)) * 4 // 3
        own = "".join(_BASE64.get(letter, letter) for letter in encoded[start:end])
        # The letters at its edges hold bits of it too.
        patterns.append(own + r"[\w+/-]?" * bool((shift + len(secret)) % 3))
    return patterns
