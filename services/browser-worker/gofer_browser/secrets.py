"""Placeholders become secrets at the moment of typing, and are scrubbed from all that goes back."""

import asyncio
import re
from contextlib import suppress
from typing import TypeVar

from playwright.async_api import BrowserContext, Response
from playwright.async_api import Error as PlaywrightError

from gofer_common import placeholders
from gofer_common.bus import Bus, Message
from gofer_common.contracts import vault
from gofer_common.contracts.browser import Begin
from gofer_common.errors import (
    GoferError,
    InvalidError,
    NotFoundError,
    RefusedError,
    UnreachableError,
)
from gofer_common.masking import Masks
from gofer_common.placeholders import PLACEHOLDER

MessageT = TypeVar("MessageT", bound=Message)

_LINK_TOKEN = re.compile(r"(?<=[/=#?])(?=[\w.~%-]*\d)[\w.~%-]{12,}")


class Secrets:
    def __init__(self, bus: Bus, block: Begin) -> None:
        self.block = block
        self.masks = Masks()
        self.typed: set[tuple[str, str, str]] = set()  # credential id, origin and placeholder
        self._bus = bus
        # Codes that came in a message. If typing one fails, no second message will come.
        self._unsent: dict[tuple[str, str, str], vault.Secret] = {}
        self._entered_by = ""
        self._watched: BrowserContext | None = None
        self._releases: set[asyncio.Task[None]] = set()

    async def begin(self) -> None:
        """A page may show a secret that this run never types, as after a skipped sign-in."""
        block = self.block
        for key, credential_id in block.logins.items():
            named = vault.OfCredential(
                org_id=block.org_id, run_id=block.run_id, credential_id=credential_id
            )
            # What is wrong with the credential is said when it is used.
            with suppress(NotFoundError, RefusedError, InvalidError, UnreachableError):
                for field, value in (await self._bus.call(vault.TO_MASK, named)).fields.items():
                    self._hide(value, key, field)

    async def resolve(self, text: str, origin: str) -> tuple[str, bool]:
        """The text to type on `origin`, and whether it holds a secret."""
        values: dict[tuple[str, str], str] = {}
        for key, field in dict.fromkeys(PLACEHOLDER.findall(text)):
            if field == "magic_link":
                raise InvalidError("A sign-in link is not typed: open it with goto.")
            if (credential_id := self._credential(key)) is not None:
                values[key, field] = await self._reveal(credential_id, origin, key, field)
        resolved = PLACEHOLDER.sub(lambda found: values.get((found[1], found[2]), found[0]), text)
        return resolved, any(field in placeholders.MASKED for _, field in values)

    async def link(self, url: str) -> str | None:
        """The sign-in link that `url` stands for, if it does."""
        for key, field in PLACEHOLDER.findall(url):
            if field == "magic_link" and (credential_id := self._credential(key)) is not None:
                return await self._reveal(credential_id, "", key, field)
        return None

    async def before_entry(self, concealed: bool) -> None:
        """With no credential to mark where a sign-in starts, the first entry or a password does."""
        block = self.block
        if block.codes and not block.logins and (concealed or self._entered_by != block.run_id):
            await self._ask("", "username", "")
        self._entered_by = block.run_id

    def watch(self, context: BrowserContext) -> None:
        """From now on, free an account for the next run once the site has answered its code."""
        if self._unsent and not self._watched:
            self._watched = context
            context.on("response", self._on_response)

    async def recall(self, typed: list[tuple[str, str, str]]) -> None:
        """A restored page may show what was typed in the session that it came from."""
        for credential_id, origin, placeholder in typed:
            key, field = PLACEHOLDER.findall(placeholder)[0]
            # The credential may be deleted, or have been a triggered run's own.
            with suppress(NotFoundError, RefusedError):
                secret = await self._ask(credential_id, field, origin, signs_in=False)
                self._hide(secret.value, key, field)
                self.typed.add((credential_id, origin, placeholder))

    def _credential(self, key: str) -> str | None:
        """Its id; empty for a code of no credential."""
        return self.block.logins.get(key, "" if key == placeholders.VERIFICATION else None)

    async def _reveal(self, credential_id: str, origin: str, key: str, field: str) -> str:
        place = credential_id, origin, placeholders.written(key, field)
        secret = self._unsent.get(place) or await self._ask(credential_id, field, origin)
        if secret.lease:
            self._unsent[place] = secret
        if field in placeholders.MASKED:
            self._hide(secret.value, key, field)
            if field not in placeholders.ONE_TIME:
                self.typed.add(place)
        return secret.value

    def _hide(self, value: str, key: str, field: str) -> None:
        forms = [value]
        if field == "magic_link":  # the page that it leads to may keep only the token
            forms += _LINK_TOKEN.findall("/" + "".join(value.split("/", 3)[3:]))
        elif field == "card_number":
            groupings = re.findall(".{1,4}", value), [value[:4], value[4:10], value[10:]]
            forms += [gap.join(groups) for groups in groupings for gap in " -"]
        for form in forms:
            self.masks.hide(form, placeholders.written(key, field))

    async def _ask(
        self, credential_id: str, field: str, origin: str, signs_in: bool = True
    ) -> vault.Secret:
        request = vault.Reveal(
            org_id=self.block.org_id,
            run_id=self.block.run_id,
            credential_id=credential_id,
            field=field,
            origin=origin,
            session_id=self.block.session_id if signs_in else "",
            codes=self.block.codes,
        )
        return await self._bus.call(vault.REVEAL, request)

    def _on_response(self, response: Response) -> None:
        request, navigates = response.request, False
        with suppress(PlaywrightError):  # a popup's first request has no frame yet
            navigates = request.is_navigation_request() and not request.frame.parent_frame
        sent = _bare(request.url + (request.post_data_buffer or b"").decode(errors="replace"))
        for place, secret in list(self._unsent.items()):
            if navigates or _bare(secret.value) in sent:
                del self._unsent[place]
                task = asyncio.create_task(self._release(secret.lease))
                self._releases.add(task)
                task.add_done_callback(self._releases.discard)
        if self._watched and not self._unsent:
            self._watched.remove_listener("response", self._on_response)
            self._watched = None

    async def _release(self, lease: str) -> None:
        holder = self.block.model_dump(include={"org_id", "run_id", "session_id"})
        with suppress(GoferError):  # it runs out by itself
            await self._bus.call(vault.RELEASE, vault.Release(**holder, lease=lease))

    def scrub_message(self, message: MessageT) -> MessageT:
        if not self.masks:
            return message
        return message.model_validate(self.masks.scrub_json(message.model_dump()))


def _bare(text: str) -> str:
    return re.sub(r"\W", "", text)
