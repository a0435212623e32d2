"""Choosing the server that a letter goes through, and sending it."""

from dataclasses import dataclass
from email.utils import make_msgid
from typing import Any

from gofer_common import config, mail_addresses, mail_servers
from gofer_common.errors import InvalidError
from gofer_common.mail.connection import THREADS, MailError, Route, hang_up, in_thread
from gofer_common.mail_addresses import Mailbox
from gofer_common.platform import Platform
from gofer_orchestrator.context import Context
from gofer_orchestrator.mail.letter import Letter

MAX_RECIPIENTS = 100
MAX_ATTACHED_BYTES = 25_000_000
MAX_BODY_CHARACTERS = 2_000_000
MAX_SUBJECT_CHARACTERS = 2000

_LOCAL_AUTHOR = Mailbox("gofer@localhost.localdomain", "Gofer")


@dataclass(frozen=True)
class Outbox:
    route: Route
    author: Mailbox
    mailpit_url: str | None = None  # set if the mail goes no further than Mailpit


async def platform_outbox(platform: Platform, sender: Mailbox | None) -> Outbox:
    """On the operator's server no tenant chooses the From address: `sender` gets the replies."""
    rows = await config.current(platform.db)
    chosen = rows.get("GOFER_SMTP_FROM")
    author = mail_addresses.parse_one(chosen.value, "smtp-from") if chosen else None
    if row := rows.get("GOFER_SMTP_URL"):
        server = mail_servers.from_url(await config.secret(platform, row))
        author = author or _user_as_author(server, "Run `gofer config set smtp-from ADDRESS`.")
        return Outbox(Route(server, [server.host]), author)
    if url := platform.settings.mailpit_smtp_url.get_secret_value():
        server, author = mail_servers.from_url(url), author or sender or _LOCAL_AUTHOR
        return Outbox(Route(server, [server.host]), author, platform.settings.mailpit_url)
    raise MailError("No mail server is set. The operator sets one: `gofer config set smtp-url`.")


def custom_outbox(route: Route, sender: Mailbox | None) -> Outbox:
    return Outbox(route, sender or _user_as_author(route.server, "Give the block a sender."))


def _user_as_author(server: mail_servers.MailServer, advice: str) -> Mailbox:
    try:
        return mail_addresses.parse_one(server.username, "the user")
    except InvalidError:
        raise InvalidError(f"The email has no address to come from. {advice}") from None


def check(letter: Letter) -> None:
    if not letter.addresses:
        raise InvalidError("The email has no recipient.")
    amounts = {
        "recipients": (len(letter.addresses), MAX_RECIPIENTS),
        "characters in its subject": (len(letter.subject), MAX_SUBJECT_CHARACTERS),
        "characters in its body": (len(letter.body), MAX_BODY_CHARACTERS),
        "bytes of attachments": (sum(a.size for a in letter.attachments), MAX_ATTACHED_BYTES),
    }
    for what, (amount, limit) in amounts.items():
        if amount > limit:
            raise InvalidError(f"The email has {amount:,} {what}, over the limit of {limit:,}.")


@dataclass(frozen=True)
class Ready:
    """A letter in bytes, so that as little as possible can fail once sending is journalled."""

    outbox: Outbox
    letter: Letter
    message_id: str
    message: bytes

    async def send(self) -> dict[str, Any]:
        from gofer_orchestrator.mail.smtp import Conversation

        everyone, author = self.letter.addresses, self.outbox.author.address
        smtp = Conversation(self.outbox.route)
        try:
            refused = await in_thread(lambda: smtp.address(author, everyone, len(self.message)))
            await in_thread(lambda: smtp.deliver(self.message))
        finally:
            hang_up(smtp.sock)
            THREADS.submit(smtp.close)
        return report(self.letter, self.message_id, refused, self.outbox.mailpit_url)


def report(
    letter: Letter, message_id: str, refused: dict[str, str], mailpit_url: str | None = None
) -> dict[str, Any]:
    notes = [f"The mail server refused {each} ({why})." for each, why in refused.items()]
    if mailpit_url is not None:
        notes.append(
            f"The email was not delivered to anyone: it went to the local Mailpit, at {mailpit_url}"
            " (see `gofer mail`). To deliver email, run `gofer config set smtp-url`."
        )
    return {
        "success": not refused,
        "local_only": mailpit_url is not None,
        "message_id": message_id,
        "accepted": [each for each in letter.addresses if each not in refused],
        "refused": [{"address": each, "reason": why} for each, why in refused.items()],
        "attachments": [each.filename for each in letter.attachments],
        "note": " ".join(notes) or None,
    }


async def prepare(ctx: Context, outbox: Outbox, letter: Letter) -> Ready:
    return Ready(outbox, letter, *await encoded(ctx, letter, outbox.author))


async def encoded(ctx: Context, letter: Letter, author: Mailbox) -> tuple[str, bytes]:
    """Its Message-ID, and its bytes."""
    check(letter)
    contents = [await ctx.platform.store.read(each.key) for each in letter.attachments]
    message_id = make_msgid(domain=author.address.rpartition("@")[2])
    return message_id, await in_thread(lambda: letter.encode(author, message_id, contents))
