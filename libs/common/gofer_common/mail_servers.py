"""Where a mail server is, and how to sign in to it."""

from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

# On these ports TLS comes first. On any other, the connection changes to it by STARTTLS.
TLS_PORTS = (465, 2465, 993)
SUBMISSION_PORT = 587


@dataclass(frozen=True)
class MailServer:
    host: str
    port: int
    starts_with_tls: bool
    username: str = ""
    password: str = field(default="", repr=False)

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


def from_url(text: str) -> MailServer:
    """The ValueError never quotes `text`, which holds a password."""
    with suppress(ValueError):
        url = urlsplit(text)
        is_bare = url.path in ("", "/") and not (url.query or url.fragment)
        if url.scheme in ("smtp", "smtps") and url.hostname and is_bare:
            port = url.port or (465 if url.scheme == "smtps" else SUBMISSION_PORT)
            login = unquote(url.username or ""), unquote(url.password or "")
            return MailServer(
                url.hostname, port, url.scheme == "smtps" or port in TLS_PORTS, *login
            )
    raise ValueError(
        "must be smtp://user:password@host:port, or smtps:// for TLS from the start, with any "
        "/ ? # % [ ] in the user or the password percent-encoded"
    )
