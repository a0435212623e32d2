"""What a block's credentials offer: placeholders for the model, and passkeys for the browser."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlmodel import col

from gofer_common import placeholders
from gofer_common.contracts.vault import CodeSource
from gofer_common.db import owned
from gofer_common.tables import Credential

if TYPE_CHECKING:
    from gofer_orchestrator.context import Context

_CARD_HINTS = {"card_exp": " (MM/YY)", "card_exp_year": " (4 digits)", "card_exp_yy": " (2 digits)"}


@dataclass(frozen=True)
class Offer:
    credentials: dict[str, Credential]  # by their placeholders' key
    codes: CodeSource | None

    @property
    def passkeys(self) -> list[str]:
        return [each.id for each in self.credentials.values() if _uses_passkey(each)]

    def lines(self) -> list[str]:
        """For the task's text: every placeholder that has a value, and no other."""
        lines = [line for each in self.credentials.items() for line in self._of(*each)]
        if self.codes and not any(each.kind == "password" for each in self.credentials.values()):
            lines.append(_sent_code(placeholders.VERIFICATION))
        return lines

    def _of(self, key: str, credential: Credential) -> list[str]:
        def named(field: str) -> str:
            return placeholders.written(key, field)

        if credential.kind == "credit_card":
            listed = ", ".join(
                named(each) + _CARD_HINTS.get(each, "") for each in placeholders.CARD
            )
            return [f"Card: fill in or select {listed}, written just so"]
        if credential.kind != "password":
            label = f' "{credential.username}"' if credential.username else ""
            return [f"Secret{label}: fill in {named('secret_value')}, written just so"]
        fields = (
            ["username"] if credential.details.get("passwordless") else ["username", "password"]
        )
        lines = [f"Credential: fill in {' and '.join(map(named, fields))}, written just so"]
        if credential.totp_type == "authenticator":
            lines.append(
                f"Authenticator code: fill {named('totp')} into the field or its first box"
            )
        elif self.codes or credential.totp_identifier or "totp_inbox" in credential.details:
            lines.append(_sent_code(key))
        if "passkey_rp_id" in credential.details:
            lines.append("The browser holds its passkey, and uses it when the site asks for one")
        elif _uses_passkey(credential):
            lines.append("The browser can create a passkey for it when the site asks for one")
        return lines


async def of_block(ctx: "Context") -> Offer:
    """Of the credentials that the block has named so far."""
    logins, found = ctx.variables.logins, {}
    if logins:
        query = owned(Credential, ctx.run.org_id).where(col(Credential.id).in_(logins.values()))
        found = {each.id: each for each in await ctx.platform.db.all(query)}
    credentials = {key: found[each] for key, each in logins.items() if each in found}
    return Offer(credentials, await _code_source(ctx))


async def _code_source(ctx: "Context") -> CodeSource | None:
    """The block's own settings, or else the run's and the agent's."""

    def setting(name: str) -> str:
        return getattr(ctx.placed.block, name, None) or getattr(ctx.spec.agent, name) or ""

    variables, url = ctx.variables, setting("totp_verification_url")
    identifier = setting("totp_identifier")
    identifier = identifier and (await variables.render(variables.by_key(identifier))).strip()
    if url and (await variables.render(variables.by_key(url))).strip():
        return CodeSource(identifier=identifier or None, url=await variables.render_url(url))
    return CodeSource(identifier=identifier) if identifier else None


def _uses_passkey(credential: Credential) -> bool:
    return credential.totp_type == "passkey" or "passkey_rp_id" in credential.details


def _sent_code(key: str) -> str:
    code, link = (placeholders.written(key, field) for field in placeholders.ONE_TIME)
    return (
        f"Once the site has sent a code, fill {code} into the field or its first box; "
        f"if it has sent a sign-in link, goto {link}. Either waits for the message"
    )
