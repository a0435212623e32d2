"""One read-only IMAP conversation. Its methods block, so they are called in a thread."""

import base64
import imaplib
import re
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from gofer_common.errors import InvalidError, UnreachableError
from gofer_common.mail.connection import MailError, Route, check_without_tls, hang_up
from gofer_common.mail_addresses import one_line

MAX_MESSAGE_BYTES = 50_000_000
MAX_SORTED = 5000

_SEARCHED_AT_ONCE = 50_000  # imaplib refuses a reply of over 1 MB
_LISTED_AT_ONCE = 500
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


@dataclass(frozen=True, order=True)
class Listed:
    received: datetime
    uid: int
    size: int


class _Client(imaplib.IMAP4):
    def __init__(self, route: Route) -> None:
        self._route = route
        super().__init__(route.server.host, route.server.port)

    def _create_socket(self, timeout: float | None) -> socket.socket:
        return self._route.connect()

    def read(self, size: int) -> bytes:
        if size > 2 * MAX_MESSAGE_BYTES:  # some servers only estimate a message's size
            raise self.abort(f"it sends {size:,} bytes at once")
        return super().read(size)


class Folder:
    def __init__(self, route: Route) -> None:
        self._route = route
        self._server = route.server
        self._client: Any = None
        self._count = 0

    def open(self, name: str) -> None:
        with self._talking("the connection"):
            self._client = client = _Client(self._route)
            if not self._server.starts_with_tls:
                if "STARTTLS" in client.capabilities:
                    client.starttls(ssl.create_default_context())
                else:
                    check_without_tls(self._server, client.sock.getpeername()[0])
        with self._talking("the login (it may need an app password)"):
            self._sign_in(self._server.username, self._server.password)
        with self._talking(f"the folder {name[:200]!r}"):
            self._count = int(self._data(client.select(_quoted(_utf7(name)), readonly=True))[0])

    def find(self, texts: dict[str, str], since: datetime | None) -> list[Listed]:
        """Newest first. `texts` are what headers must hold, under keys such as FROM."""
        uids: list[int] = []
        with self._talking("the search"):
            for last in range(self._count, 0, -_SEARCHED_AT_ONCE):
                if len(uids) < MAX_SORTED:
                    window = self._uid_range(max(last - _SEARCHED_AT_ONCE + 1, 1), last)
                    uids += sorted(self._search(window, texts, since), reverse=True)
            uids = uids[:MAX_SORTED]
            listed = {
                each
                for at in range(0, len(uids), _LISTED_AT_ONCE)
                for each in self._list(uids[at : at + _LISTED_AT_ONCE])
            }
        return sorted(
            (each for each in listed if not since or each.received >= since), reverse=True
        )

    def fetch(self, listed: Listed) -> bytes | None:
        """Only the headers of a message over the limit, and None for one that has gone."""
        part = "HEADER" if listed.size > MAX_MESSAGE_BYTES else ""
        with self._talking("a message"):
            data = self._data(self._client.uid("FETCH", str(listed.uid), f"(BODY.PEEK[{part}])"))
        return next((each[1] for each in data if isinstance(each, tuple)), None)

    def close(self) -> None:
        if self._client:
            with suppress(OSError, imaplib.IMAP4.error):
                self._client.send(b"bye LOGOUT\r\n")
            hang_up(self._client.sock)
            with suppress(OSError):
                self._client.shutdown()

    def _sign_in(self, username: str, password: str) -> None:
        login = f"\0{username}\0{password}"
        if "AUTH=PLAIN" in self._client.capabilities:
            self._client.authenticate("PLAIN", lambda _: login.encode())
        elif (username + password).isascii() and (username + password).isprintable():
            self._client.login(_quoted(username), password)  # it quotes only the password
        else:
            raise InvalidError(f"{self._server} takes only a login of printable ASCII.")

    def _uid_range(self, first: int, last: int) -> str:
        """Servers differ on what a bare range means in a UID SEARCH."""
        lines = self._data(self._client.fetch(f"{first},{last}", "(UID)"))
        uids = [int(uid) for line in lines if line for uid in re.findall(rb"UID (\d+)", line)]
        return f"{min(uids)}:{max(uids)}"

    def _search(self, window: str, texts: dict[str, str], since: datetime | None) -> set[int]:
        """Each text travels as a literal, which can't be read as a command. imaplib sends one."""
        keys = ["UID", window, "UNDELETED"]
        if since:  # a day early, since the server's days are in its own time zone
            day = datetime.fromordinal(since.toordinal() - 1)
            keys += ["SINCE", f"{day.day}-{_MONTHS[day.month - 1]}-{day.year}"]
        found = []
        for key, text in texts.items() or [("ALL", "")]:
            self._client.literal = one_line(text).encode() if text else None
            charset = [] if text.isascii() else ["CHARSET", "UTF-8"]
            data = self._data(self._client.uid("SEARCH", *charset, *keys, key))
            found.append({int(uid) for line in filter(None, data) for uid in line.split()})
        return set.intersection(*found)

    def _list(self, uids: list[int]) -> Iterator[Listed]:
        wanted = ",".join(map(str, uids))
        for line in self._data(self._client.uid("FETCH", wanted, "(INTERNALDATE RFC822.SIZE)")):
            text = line.decode(errors="replace") if isinstance(line, bytes) else ""
            facts = dict(re.findall(r'(UID|RFC822\.SIZE|INTERNALDATE) ("[^"]*"|\d+)', text.upper()))
            if len(facts) == 3:  # other lines tell of flags that another client has changed
                received = parsedate_to_datetime(facts["INTERNALDATE"].strip('" '))
                received = received if received.tzinfo else received.replace(tzinfo=UTC)
                yield Listed(received, int(facts["UID"]), int(facts["RFC822.SIZE"]))

    def _data(self, reply: tuple[str, list[Any]]) -> list[Any]:
        if reply[0] != "OK":
            raise imaplib.IMAP4.error(self._route.quote(reply[1][-1]))
        return reply[1]

    @contextmanager
    def _talking(self, what: str) -> Iterator[None]:
        try:
            yield
        except (OSError, imaplib.IMAP4.abort, ValueError) as error:
            cause = self._route.quote(error)
            raise UnreachableError(f"Reading mail from {self._server} failed: {cause}.") from None
        except imaplib.IMAP4.error as error:
            cause = self._route.quote(error.args[0])
            raise MailError(f"{self._server} refused {what}: {cause}.") from None


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _utf7(name: str) -> str:
    """IMAP's own UTF-7, for the names of folders. The result is printable ASCII."""

    def encoded(found: re.Match[str]) -> str:
        return f"&{base64.b64encode(found[0].encode('utf-16-be'), b'+,').decode().rstrip('=')}-"

    return re.sub(r"[^ -~]+", encoded, name.replace("&", "&-"))
