"""Placeholders become secrets at the moment of typing, and are scrubbed from all that goes back."""

import re
from contextlib import suppress
from typing import Literal, TypeVar

from gofer_common.bus import Bus, Message
from gofer_common.contracts import vault
from gofer_common.contracts.browser import Begin
from gofer_common.errors import NotFoundError, RefusedError
from gofer_common.masking import Masks

MessageT = TypeVar("MessageT", bound=Message)

PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\.(username|password)\s*\}\}")


class Secrets:
    def __init__(self, bus: Bus, block: Begin) -> None:
        self.block = block
        self.masks = Masks()
        self.typed: set[tuple[str, str, str]] = set()  # credential id, origin and placeholder
        self._bus = bus

    async def resolve(self, text: str, origin: str) -> tuple[str, bool]:
        """The text to type on `origin`, and whether it holds a secret."""
        values: dict[str, str] = {}
        secret = False
        for match in PLACEHOLDER.finditer(text):
            if not (credential_id := self.block.logins.get(match[1])):
                continue
            if match[2] == "username":
                values[match[0]] = await self._reveal(credential_id, "username", origin)
            else:
                placeholder, secret = f"{{{{{match[1]}.{match[2]}}}}}", True
                values[match[0]] = await self._hide(credential_id, origin, placeholder)
        return PLACEHOLDER.sub(lambda match: values.get(match[0], match[0]), text), secret

    async def recall(self, typed: list[tuple[str, str, str]]) -> None:
        """A restored page may show what was typed in the session that it came from."""
        for each in typed:
            # The credential may be deleted, or have been a triggered run's own.
            with suppress(NotFoundError, RefusedError):
                await self._hide(*each)

    async def _hide(self, credential_id: str, origin: str, placeholder: str) -> str:
        value = await self._reveal(credential_id, "password", origin)
        self.masks.hide(value, placeholder)
        self.typed.add((credential_id, origin, placeholder))
        return value

    async def _reveal(
        self, credential_id: str, field: Literal["username", "password"], origin: str
    ) -> str:
        request = vault.Reveal(
            org_id=self.block.org_id,
            run_id=self.block.run_id,
            credential_id=credential_id,
            field=field,
            origin=origin,
        )
        return (await self._bus.call(vault.REVEAL, request)).value

    def scrub_message(self, message: MessageT) -> MessageT:
        if not self.masks:
            return message
        return message.model_validate(self.masks.scrub_json(message.model_dump()))
