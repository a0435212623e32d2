"""Placeholders become secrets at the moment of typing, and are scrubbed from all that goes back."""

import base64
import html
import json
import re
from typing import Any, TypeVar

from gofer_common.bus import Bus, Message
from gofer_common.contracts import vault
from gofer_common.contracts.browser import OpenSession

MessageT = TypeVar("MessageT", bound=Message)

PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\.(username|password)\s*\}\}")
# A shorter secret would eat ordinary text; it is hidden only in its own field.
_MASKED_ANYWHERE = 5


class Secrets:
    def __init__(self, bus: Bus, session: OpenSession) -> None:
        self.logins = dict(session.logins)
        self._bus = bus
        self._session = session
        self._masks: dict[str, re.Pattern[str]] = {}

    async def resolve(self, text: str, origin: str) -> tuple[str, bool]:
        """The text to type on `origin`, and whether it holds a secret."""
        values: dict[str, str] = {}
        secret = False
        for match in PLACEHOLDER.finditer(text):
            if credential_id := self.logins.get(match[1]):
                request = vault.Reveal.model_validate(
                    {
                        "org_id": self._session.org_id,
                        "run_id": self._session.run_id,
                        "credential_id": credential_id,
                        "field": match[2],
                        "origin": origin,
                    }
                )
                value = values[match[0]] = (await self._bus.call(vault.REVEAL, request)).value
                if match[2] == "password":
                    secret = True
                    self.hide(value, f"{{{{{match[1]}.password}}}}")
        return PLACEHOLDER.sub(lambda match: values.get(match[0], match[0]), text), secret

    def hide(self, secret: str, placeholder: str) -> None:
        if len(secret) >= _MASKED_ANYWHERE:
            self._masks[placeholder] = _spellings(secret)

    def scrub(self, text: str) -> str:
        for placeholder, spellings in self._masks.items():
            text = spellings.sub(placeholder, text)
        return text

    def scrub_message(self, message: MessageT) -> MessageT:
        def scrub(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: scrub(item) for key, item in value.items()}
            if isinstance(value, list):
                return [scrub(item) for item in value]
            return self.scrub(value) if isinstance(value, str) else value

        return message.model_validate(scrub(message.model_dump())) if self._masks else message


def _spellings(secret: str) -> re.Pattern[str]:
    """The secret as it is, in base64, or with any characters escaped for URL, HTML or JSON."""

    def one(character: str) -> str:
        percent = "".join(f"%{byte:02x}" for byte in character.encode())
        forms = {character, percent, html.escape(character), json.dumps(character)[1:-1]}
        options = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
        # The page's text comes with its white space collapsed.
        return f"(?:{options}|\\+)?" if character.isspace() else f"(?:{options})"

    encoded = re.escape(base64.b64encode(secret.encode()).decode().rstrip("="))
    return re.compile(f"{''.join(map(one, secret))}|{encoded}", re.I)
