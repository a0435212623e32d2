"""One SMTP conversation, in two steps: nothing can have been sent before `deliver`."""

import base64
import smtplib
import socket
import ssl

from gofer_common.errors import UnreachableError
from gofer_common.mail.connection import MailError, Route, check_without_tls
from gofer_orchestrator.commits import UnknownOutcomeError

_LAST_REPLY_S = 300  # a server may scan the message before it answers
_CHUNK = 256 * 1024


class Conversation(smtplib.SMTP):
    def __init__(self, route: Route) -> None:
        super().__init__(local_hostname="[127.0.0.1]")  # finding the machine's name can be slow
        self._route = route
        self._server = route.server
        self._host = route.server.host  # the name that `starttls` checks the certificate against

    def _get_socket(self, host: str, port: int, timeout: float) -> socket.socket:
        return self._route.connect()

    def address(self, sender: str, recipients: list[str], size: int) -> dict[str, str]:
        """Returns the recipients that the server refused, and why."""
        try:
            self._open()
            options = [f"SIZE={size}"] if self.has_extn("size") else []
            self._expect(self.mail(sender, options), f"a message of {size:,} bytes from {sender}")
            replies = {each: self.rcpt(each) for each in recipients}
            refused = {each: self._words(r) for each, r in replies.items() if r[0] // 100 != 2}
            if len(refused) == len(recipients):
                reasons = "; ".join(f"{each} ({why})" for each, why in list(refused.items())[:5])
                raise MailError(f"{self._server} refused every recipient: {reasons}.")
        except OSError as error:
            raise self._unreachable(error) from None
        return refused

    def deliver(self, message: bytes) -> None:
        data = memoryview(message.replace(b"\n.", b"\n..").removesuffix(b"\r\n"))
        try:
            self._expect(self.docmd("DATA"), "the message", 3)
            for at in range(0, len(data), _CHUNK):
                self.send(bytes(data[at : at + _CHUNK]))
        except OSError as error:
            raise self._unreachable(error) from None
        try:
            assert self.sock
            self.sock.settimeout(_LAST_REPLY_S)
            self.send(b"\r\n.\r\n")
            reply = self.getreply()
        except OSError:
            reply = (-1, b"")
        if reply[0] == -1:
            raise UnknownOutcomeError(f"{self._server} was given the message, and didn't answer")
        self._expect(reply, "the message")
        try:
            self.putcmd("QUIT")
        except OSError:
            return  # it has the message

    def _open(self) -> None:
        self._expect(self.connect(self._server.host, self._server.port), "the connection")
        self.ehlo_or_helo_if_needed()
        if not self._server.starts_with_tls:
            if self.has_extn("starttls"):
                self.starttls(context=ssl.create_default_context())
                self.ehlo_or_helo_if_needed()
            else:
                assert self.sock
                check_without_tls(self._server, self.sock.getpeername()[0])
        if self._server.username or self._server.password:
            self._sign_in(self._server.username, self._server.password)

    def _sign_in(self, username: str, password: str) -> None:
        """Not `login`, which takes only ASCII, and tries a wrong password once for each method."""
        offered = self.esmtp_features.get("auth", "").upper().split()
        if "PLAIN" in offered:
            reply = self.docmd("AUTH", "PLAIN " + _base64(f"\0{username}\0{password}"))
        elif "LOGIN" in offered:
            reply = self.docmd("AUTH", "LOGIN")
            for answer in (username, password):
                reply = self.docmd(_base64(answer)) if reply[0] == 334 else reply
        else:
            raise MailError(f"{self._server} offers no sign-in by password.")
        self._expect(reply, "the login")

    def _expect(self, reply: tuple[int, bytes], what: str, hundreds: int = 2) -> None:
        if reply[0] // 100 != hundreds:
            raise MailError(f"{self._server} refused {what}: {self._words(reply)}.")

    def _words(self, reply: tuple[int, bytes]) -> str:
        return f"{reply[0]} {self._route.quote(reply[1])}"

    def _unreachable(self, error: OSError) -> UnreachableError:
        cause = self._route.quote(error)
        return UnreachableError(f"Nothing was sent through {self._server}: {cause}.")


def _base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()
