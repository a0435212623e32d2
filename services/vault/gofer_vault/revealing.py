"""The value of a placeholder: a stored field, or a code that has to be waited for."""

import asyncio
from base64 import b32encode
from functools import partial

from cachetools import TTLCache

from gofer_common import placeholders, seeds
from gofer_common.bus import Message
from gofer_common.contracts import vault
from gofer_common.errors import InvalidError
from gofer_common.mail.connection import Route
from gofer_common.platform import Platform
from gofer_common.tables import Credential, Run
from gofer_vault.codes import accounts, inbox
from gofer_vault.codes.finding import Found, find
from gofer_vault.codes.pushed import Pushed
from gofer_vault.codes.waiting import SPENT_FOR_S, Sources, Wait
from gofer_vault.grants import Grants, allows, refusal
from gofer_vault.safe import Safe


class Revealer:
    def __init__(self, platform: Platform, safe: Safe) -> None:
        self.grants = Grants(platform.db, safe)
        self._platform = platform
        self._pushed = Pushed(platform.db, safe)
        self._spent: TTLCache[str, bool] = TTLCache(10_000, SPENT_FOR_S)

    async def reveal(self, request: vault.Reveal) -> vault.Secret:
        field = request.field
        run, credential = await self.grants.check(
            request.org_id, request.run_id, request.credential_id
        )
        # A link's origin is known only once it has come.
        if field not in ("username", "magic_link") and not allows(run, credential, request.origin):
            raise refusal(credential, field, request.origin)
        fields = await self.grants.fields(run, credential) if credential else {}
        wait = Wait(self._platform, self._pushed, self._spent, run, request)
        sources = Sources.of(credential, request.codes or vault.CodeSource())
        account = sources.account(credential)
        if field == "totp" and fields.get("totp"):
            return vault.Secret(value=await wait.for_authenticator(seeds.parse(fields["totp"])))
        if field in placeholders.ONE_TIME:
            if not account:
                raise InvalidError(
                    "No one-time code is available: give the credential a totp, totp_identifier or "
                    "totp_inbox, or the run a totp_identifier or totp_url."
                )
            turns = wait.turns(account)
            pick = partial(_wanted, run, credential, field)
            value = await wait.for_message(turns, sources, partial(self._route, run), pick)
            return vault.Secret(value=value, lease=turns.id)
        signs_in = request.session_id and field in ("username", "password")
        if signs_in and account and not fields.get("totp"):
            await wait.for_turn(wait.turns(account))
        return vault.Secret(value=_stored(credential, fields, field) if credential else "")

    async def to_mask(self, request: vault.OfCredential) -> vault.Masked:
        run, credential = await self.grants.check(
            request.org_id, request.run_id, request.credential_id
        )
        stored = await self.grants.fields(run, credential) if credential else {}
        fields = {name: value for name, value in stored.items() if name in placeholders.MASKED}
        if "totp" in fields:  # the seed, as a set-up page shows it
            fields["totp"] = b32encode(seeds.parse(fields["totp"]).key).decode().rstrip("=")
        return vault.Masked(fields=fields)

    async def release(self, request: vault.Release) -> Message:
        await accounts.release(self._platform.db, request)
        return Message()

    async def push(self, request: vault.PushCode) -> vault.PushedCode:
        return await self._pushed.add(request, await asyncio.to_thread(find, request.content))

    async def _route(self, run: Run, mailbox: vault.Inbox) -> Route:
        """The run isn't given the inbox's login: only the vault service uses it."""
        login = await self._platform.db.get(
            Credential, run.org_id, mailbox.credential_id, "credential"
        )
        fields = await self.grants.fields(run, login)
        return await inbox.route_to(self._platform, mailbox, login, fields)


def _wanted(run: Run, credential: Credential | None, field: str, found: Found) -> str:
    if field == "totp" or not found.links:
        return found.code if field == "totp" else ""
    if link := next((each for each in found.links if allows(run, credential, each)), None):
        return link
    raise refusal(credential, field, found.links[0])


def _stored(credential: Credential, fields: dict[str, str], field: str) -> str:
    values = {"username": credential.username, "secret_value": fields.get("password"), **fields}
    # An outside vault holds them as someone typed them, and may lack either.
    if month := fields.get("card_exp_month"):
        values["card_exp_month"] = month = month.zfill(2)
    if year := fields.get("card_exp_year", "")[-2:]:
        values |= {"card_exp_year": f"20{year}", "card_exp_yy": year}
    if month and year:
        values["card_exp"] = f"{month}/{year}"
    if (value := values.get(field)) is None:
        raise InvalidError(f"The credential {credential.name!r} has no {field}.")
    return value
