"""An email, and its bytes.

Built with `email.mime`: the newer `EmailMessage` decodes `=?utf-8?...?=` in what it is given, so a
subject or a file's name could come to hold a line break.
"""

import re
from dataclasses import dataclass, field
from email.header import Header
from email.message import Message
from email.mime.application import MIMEApplication
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from email.policy import compat32
from email.utils import formataddr, formatdate

from gofer_common.mail import markup
from gofer_common.mail_addresses import Mailbox, one_line
from gofer_common.tables import Artifact

_ON_THE_WIRE = compat32.clone(linesep="\r\n", max_line_length=0)  # the headers come folded


@dataclass(frozen=True)
class Letter:
    subject: str
    body: str
    is_html: bool
    to: list[Mailbox]
    cc: list[Mailbox] = field(default_factory=list)
    bcc: list[Mailbox] = field(default_factory=list)
    sender: Mailbox | None = None
    attachments: list[Artifact] = field(default_factory=list)
    footer: str = ""  # Gofer's own, in the body's format

    @property
    def addresses(self) -> list[str]:
        everyone = (*self.to, *self.cc, *self.bcc)
        return list({each.address.lower(): each.address for each in everyone}.values())

    def encode(self, author: Mailbox, message_id: str, contents: list[bytes]) -> bytes:
        """`contents` are those of the attachments."""
        message = self._body()
        if self.attachments:
            files = map(_attachment, self.attachments, contents)
            message = MIMEMultipart("mixed", _subparts=[message, *files])
        replies = [self.sender] if self.sender and self.sender != author else []
        people = {"From": [author], "Reply-To": replies, "To": self.to, "Cc": self.cc}
        for name, mailboxes in people.items():
            if mailboxes:
                message[name] = ",\n ".join(formataddr((m.name, m.address)) for m in mailboxes)
        subject = one_line(self.subject)
        is_plain = subject.isascii() and "=?" not in subject and len(subject) < 900
        encoded = Header(subject, "utf-8", header_name="Subject")
        message["Subject"] = subject if is_plain else encoded.encode()
        message["Date"] = formatdate(usegmt=True)
        message["Message-ID"] = message_id
        message["Auto-Submitted"] = "auto-generated"  # so that no out-of-office reply comes back
        return message.as_bytes(policy=_ON_THE_WIRE)

    def _body(self) -> Message:
        if not self.is_html:
            return _text(self.body + self.footer, "plain")
        cleaned = markup.with_footer(markup.clean(self.body), self.footer)
        versions = [_text(markup.as_text(cleaned), "plain"), _text(cleaned, "html")]
        return MIMEMultipart("alternative", _subparts=versions)


def _text(text: str, subtype: str) -> Message:
    return MIMEText(re.sub(r"\r?\n", "\r\n", text), subtype, "utf-8")


def _attachment(artifact: Artifact, content: bytes) -> Message:
    part = MIMEApplication(content)
    # These two may not be in base64, and a .gz file is not of the type that it holds.
    is_opaque = artifact.content_type.startswith(("message/", "multipart/"))
    if not (is_opaque or artifact.filename.endswith(".gz")):
        part.replace_header("Content-Type", artifact.content_type)
    part.add_header("Content-Disposition", "attachment", filename=one_line(artifact.filename))
    return part
