"""Placeholders become secrets at the moment of typing, and are scrubbed from all that goes back."""

import re
from typing import TypeVar

from gofer_common.bus import Bus, Message
from gofer_common.contracts import vault
from gofer_common.contracts.browser import Begin
from gofer_common.masking import Masks

MessageT = TypeVar("MessageT", bound=Message)

PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\.(username|password)\s*\}\}")


class Secrets:
    def __init__(self, bus: Bus, block: Begin) -> None:
        self.block = block
        self.masks = Masks()
        self._bus = bus

    async def resolve(self, text: str, origin: str) -> tuple[str, bool]:
        """The text to type on `origin`, and whether it holds a secret."""
        values: dict[str, str] = {}
        secret = False
        for match in PLACEHOLDER.finditer(text):
            if credential_id := self.block.logins.get(match[1]):
                request = vault.Reveal.model_validate(
                    {
                        "org_id": self.block.org_id,
                        "run_id": self.block.run_id,
                        "credential_id": credential_id,
                        "field": match[2],
                        "origin": origin,
                    }
                )
                value = values[match[0]] = (await self._bus.call(vault.REVEAL, request)).value
                if match[2] == "password":
                    secret = True
                    self.masks.hide(value, f"{{{{{match[1]}.password}}}}")
        return PLACEHOLDER.sub(lambda match: values.get(match[0], match[0]), text), secret

    def scrub_message(self, message: MessageT) -> MessageT:
        if not self.masks:
            return message
        return message.model_validate(self.masks.scrub_json(message.model_dump()))
