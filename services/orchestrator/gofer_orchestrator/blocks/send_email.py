from typing import Any, Literal

from pydantic import Field, model_validator

from gofer_common.contracts.agent import AwsSecretParameter, BlockResult
from gofer_common.errors import InvalidError
from gofer_common.mail_addresses import Mailbox
from gofer_common.mail_servers import SUBMISSION_PORT
from gofer_orchestrator import commits
from gofer_orchestrator.blocks.base import Block, Hide, OptionalText, Text, completed
from gofer_orchestrator.context import Context
from gofer_orchestrator.google import api
from gofer_orchestrator.http_calls import written_secrets
from gofer_orchestrator.mail import fields, gmail, routes, sending
from gofer_orchestrator.mail.fields import Addresses, Texts
from gofer_orchestrator.mail.letter import Letter
from gofer_orchestrator.storage import choosing


class SendEmail(Block):
    """Send Email: sends one email, at most once, through the platform's server or your own.

    See [Email](email.md) for its output, its servers and its limits.
    """

    block_type: Literal["send_email"] = "send_email"
    recipients: Addresses = Field(min_length=1)
    """A list, or text with commas. `Name <address>` works too."""
    cc: Addresses = []
    """Who gets a copy."""
    bcc: Addresses = []
    """Who gets a copy that the others don't see."""
    sender: OptionalText = None
    """The From address. On the operator's server, the address for replies."""
    subject: Text
    """One line."""
    body: Text
    """The message."""
    body_format: Literal["text", "html"] = "text"
    """HTML is cleaned, and gets a plain-text version. Values in it are escaped."""
    file_attachments: Texts = []
    """Names, patterns or outputs with files. `SKYVERN_DOWNLOAD_DIRECTORY` is all files."""
    transport: Literal["smtp", "gmail"] = "smtp"
    """`gmail` sends through Gmail's API, and needs `credential_id` and `sender`."""
    credential_id: OptionalText = None
    """For `gmail`: a secret credential that holds a Google refresh token."""
    custom_smtp_host: OptionalText = None
    """Your own server. Unset, the platform's."""
    custom_smtp_port: int = Field(default=SUBMISSION_PORT, ge=1, le=65535)
    """465 starts with TLS; others use STARTTLS."""
    custom_smtp_username: OptionalText = None
    """The user on your server."""
    custom_smtp_password: OptionalText = None
    """Sealed when the agent is saved, for that host. Or `{{ login.password }}`."""
    smtp_host_secret_parameter_key: str | None = None
    """An older way to choose the platform's server: the key of a `SKYVERN_SMTP_` aws_secret."""
    smtp_port_secret_parameter_key: str | None = None
    """As `smtp_host_secret_parameter_key`."""
    smtp_username_secret_parameter_key: str | None = None
    """As `smtp_host_secret_parameter_key`."""
    smtp_password_secret_parameter_key: str | None = None
    """As `smtp_host_secret_parameter_key`."""

    @model_validator(mode="after")
    def _fits_its_transport(self) -> "SendEmail":
        if self.transport == "gmail" and not (self.credential_id and self.sender):
            raise ValueError("The transport gmail needs a credential_id and a sender")
        if self.custom_smtp_host if self.transport == "gmail" else self.credential_id:
            raise ValueError("credential_id is for the transport gmail, custom_smtp_host for smtp")
        return self

    @model_validator(mode="after")
    def _login_has_a_host(self) -> "SendEmail":
        if (self.custom_smtp_username or self.custom_smtp_password) and not self.custom_smtp_host:
            raise ValueError("A custom SMTP login needs custom_smtp_host")
        return self

    @property
    def addresses(self) -> list[str]:
        return routes.written_origins(self.custom_smtp_host)

    def without_secrets(self, hide: Hide) -> dict[str, Any]:
        if not self.custom_smtp_password:
            return {}
        home = "".join(self.addresses)
        hidden: dict[str, Any] = written_secrets.in_body(
            {"custom_smtp_password": self.custom_smtp_password},
            lambda name, secret: hide(f"{name} of {self.label}", secret, home),
        )
        return hidden

    async def run(self, ctx: Context) -> BlockResult:
        is_html = self.body_format == "html"
        letter = Letter(
            subject=await ctx.variables.render(self.subject),
            body=await fields.body(ctx, self.body, is_html),
            is_html=is_html,
            to=await fields.mailboxes(ctx, self.recipients, "recipients"),
            cc=await fields.mailboxes(ctx, self.cc, "cc"),
            bcc=await fields.mailboxes(ctx, self.bcc, "bcc"),
            sender=await fields.sender(ctx, self.sender),
            attachments=await choosing.named(ctx, await fields.values(ctx, self.file_attachments)),
        )
        if not self.credential_id:
            outbox = await self._outbox(ctx, letter.sender)
            return await self._send_once(ctx, await sending.prepare(ctx, outbox, letter))
        async with api.connect(ctx, self.credential_id, api.GMAIL, "the email") as google:
            return await self._send_once(ctx, await gmail.prepare(ctx, google, letter))

    async def _send_once(self, ctx: Context, ready: sending.Ready | gmail.Ready) -> BlockResult:
        letter = ready.letter

        async def send() -> commits.Sent:
            return commits.Sent(await ready.send())

        summary = f"Email {letter.subject[:100]!r} to {', '.join(letter.addresses)}"[:300]
        sent = await commits.once(ctx, "email", summary, send)
        output = sent.value or {"success": True, "confirmed_by_person": True}
        if note := output.get("note"):
            await ctx.tell(note)
        return completed(output)

    async def _outbox(self, ctx: Context, sender: Mailbox | None) -> sending.Outbox:
        if not self.custom_smtp_host:
            self._check_older_keys(ctx)
            return await sending.platform_outbox(ctx.platform, sender)
        host, username, password = [
            await ctx.variables.render(each or "")
            for each in (
                self.custom_smtp_host,
                self.custom_smtp_username,
                self.custom_smtp_password,
            )
        ]
        route = await routes.tenants_route(ctx, host, self.custom_smtp_port, username, password)
        return sending.custom_outbox(route, sender)

    def _check_older_keys(self, ctx: Context) -> None:
        """A key that names an input means some other server, so the platform's must not be used."""
        keys = [value for name, value in self if name.endswith("_secret_parameter_key")]
        for parameter in ctx.definition.parameters:
            is_platforms = isinstance(parameter, AwsSecretParameter) and parameter.is_platform_mail
            if parameter.key in keys and not is_platforms:
                raise InvalidError(
                    f"{parameter.key} is no SKYVERN_SMTP_ aws_secret. For a server of your own, "
                    "use custom_smtp_host and the fields beside it."
                )
