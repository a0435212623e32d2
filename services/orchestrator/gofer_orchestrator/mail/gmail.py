"""Sending a letter through Gmail's API, as the account that gave a refresh token."""

from dataclasses import dataclass
from typing import Any

from gofer_common.errors import InvalidError
from gofer_orchestrator.context import Context
from gofer_orchestrator.google.api import Google
from gofer_orchestrator.mail import sending
from gofer_orchestrator.mail.letter import Letter

_SEND = "/upload/gmail/v1/users/me/messages/send?uploadType=media"


@dataclass(frozen=True)
class Ready:
    google: Google
    letter: Letter
    message_id: str
    message: bytes

    async def send(self) -> dict[str, Any]:
        kind = {"Content-Type": "message/rfc822"}
        await self.google.commit(_SEND, "nothing was sent", headers=kind, content=self.message)
        return sending.report(self.letter, self.message_id, refused={})


async def prepare(ctx: Context, google: Google, letter: Letter) -> Ready:
    if "refresh_token" not in google.account.key:
        raise InvalidError("A service account has no mailbox. Gmail needs a refresh token.")
    if letter.sender is None:
        raise InvalidError("The transport gmail needs a sender: the account's own address.")
    message_id, message = await sending.encoded(ctx, letter, letter.sender)
    # Gmail has no envelope: it reads the recipients from the headers, and takes this one out.
    hidden = ",\r\n ".join(each.address for each in letter.bcc)
    return Ready(
        google, letter, message_id, (f"Bcc: {hidden}\r\n".encode() if hidden else b"") + message
    )
