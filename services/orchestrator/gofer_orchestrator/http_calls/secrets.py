"""The secrets of one request: revealed for its origin, and kept out of its output."""

import re
from collections.abc import Callable

from gofer_common import agent_runs, placeholders, sealed
from gofer_common.contracts import vault
from gofer_common.errors import InvalidError
from gofer_common.masking import Masks
from gofer_orchestrator.context import Context

MAX_SECRET_CHARACTERS = 20_000

# In a URL or a form, a template has percent-encoded its colons.
PLACEHOLDER = re.compile(sealed.PLACEHOLDER.pattern.replace(":(", "(?::|%3A)("))


class Secrets:
    def __init__(self, ctx: Context, origin: str) -> None:
        self.origin = origin
        self.masks = Masks()
        self._ctx = ctx
        self._revealed: dict[tuple[str, ...], str] = {}

    async def fill(self, text: str, encode: Callable[[str], str] = str) -> str:
        """`encode` writes a secret in the way that `text` needs."""
        for named in {found.groups("password") for found in PLACEHOLDER.finditer(text)}:
            if named not in self._revealed:
                self._revealed[named] = await self._reveal(*named)
        return PLACEHOLDER.sub(lambda found: encode(self._revealed[found.groups("password")]), text)

    async def _reveal(self, credential_id: str, field: str) -> str:
        run = self._ctx.run
        request = vault.Reveal(
            org_id=run.org_id,
            run_id=run.id,
            credential_id=credential_id,
            field=field,
            origin=self.origin,
        )
        value = (await self._ctx.platform.bus.call(vault.REVEAL, request)).value
        if field in placeholders.MASKED:
            self.masks.hide(value, sealed.placeholder(credential_id, field))
        return value

    async def seal(self, name: str, value: str) -> str:
        """Grants the run a secret that a response held, and returns its placeholder."""
        if len(value) > MAX_SECRET_CHARACTERS:
            raise InvalidError(f"{name} is over a secret's {MAX_SECRET_CHARACTERS:,} characters.")
        platform, run = self._ctx.platform, self._ctx.run
        credential_id = await sealed.seal(platform, run.org_id, name, value, [])
        await agent_runs.grant(platform.db, run, credential_id)
        self.masks.hide(value, sealed.placeholder(credential_id))
        return sealed.placeholder(credential_id)
