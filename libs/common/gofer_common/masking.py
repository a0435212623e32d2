"""Replacing secrets by their placeholders, however a page or a server spells them."""

import base64
import html
import json
import re
from typing import Any

# A shorter secret would eat ordinary text, so it is replaced only where it is a whole value.
_MASKED_ANYWHERE = 5


class Masks:
    def __init__(self) -> None:
        self._masks: dict[str, tuple[str, str]] = {}

    def __bool__(self) -> bool:
        return bool(self._masks)

    @property
    def secrets(self) -> list[str]:
        return list(self._masks)

    def hide(self, secret: str, placeholder: str) -> None:
        if secret.strip():
            long = len(secret) >= _MASKED_ANYWHERE
            pattern = _spellings(secret) if long else rf"\A{re.escape(secret)}\Z"
            self._masks[secret] = (pattern, placeholder)

    def scrub(self, text: str) -> str:
        """In one pass, longest secret first, so that a placeholder is never scrubbed itself."""
        if not self._masks:
            return text
        masks = [self._masks[secret] for secret in sorted(self._masks, key=len, reverse=True)]
        placeholders = [placeholder for _, placeholder in masks]
        either = "|".join(
            [*map(re.escape, placeholders), *(f"({spelled})" for spelled, _ in masks)]
        )
        return re.sub(
            either,
            lambda found: placeholders[found.lastindex - 1] if found.lastindex else found[0],
            text,
        )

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
    """The secret as it is, in base64, or with any characters escaped for URL, HTML or JSON."""

    def one(character: str) -> str:
        percent = "".join(f"%{byte:02x}" for byte in character.encode())
        forms = {character, percent, html.escape(character), json.dumps(character)[1:-1]}
        options = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
        # A page's text comes with its white space collapsed.
        return f"(?:{options}|\\+)?" if character.isspace() else f"(?:{options})"

    encoded = re.escape(base64.b64encode(secret.encode()).decode().rstrip("="))
    return f"(?i:{''.join(map(one, secret))}|{encoded})"
