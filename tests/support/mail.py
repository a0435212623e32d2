"""Reading the stack's Mailpit, and SMTP and IMAP servers of a test's own."""

import imaplib
import json
import socket
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy
from pathlib import Path

import httpx
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.site import free_port
from tests.support.stack import wait_for

IMAP_PASSWORD = "correct-horse"


def mailpit(stack, subject):
    """The messages whose subject holds this word. Mailpit lists blind copies under `Bcc`."""
    password = json.loads((stack.home / "passwords.json").read_text())["mailpit_ui"]
    options = {"auth": ("gofer", password), "trust_env": False, "verify": False}
    with httpx.Client(base_url=f"{stack.settings.mailpit_url}/api/v1", **options) as client:
        found = client.get("/search", params={"query": f"subject:{subject}"}).json()["messages"]
        raws = [client.get(f"/message/{each['ID']}/raw").content for each in found]
    return [message_from_bytes(raw, policy=policy.default) for raw in raws]


def certificate(folder):
    """A file with a key, and its own certificate for mail.test."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=mail")
    now, day = datetime.now(UTC), timedelta(days=1)
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("mail.test")]), False)
        .sign(key, hashes.SHA256())
    )
    pem, pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    path = folder / "mail.pem"
    path.write_bytes(
        key.private_bytes(pem, pkcs8, serialization.NoEncryption()) + signed.public_bytes(pem)
    )
    return path


class SmtpServer:
    """Takes the password `password`, and refuses recipients named nobody."""

    password = "pässword 1/@"

    def __init__(self, **options):
        self.port = free_port()
        self.envelopes, self.logins = [], []
        self.answers = True
        options = {"authenticator": self._sign_in, "auth_require_tls": False} | options
        self._controller = Controller(
            self, "127.0.0.1", self.port, server_hostname="localhost", **options
        )

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()

    def _sign_in(self, server, session, envelope, mechanism, login):
        self.logins.append((login.login.decode(), login.password.decode()))
        return AuthResult(success=login.password.decode() == self.password, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.envelopes.append(envelope)
        if not self.answers:
            server.transport.abort()
        return "250 OK"


@contextmanager
def signed_in(port):
    with imaplib.IMAP4("127.0.0.1", port) as client:
        client.login("ada", IMAP_PASSWORD)
        yield client


@contextmanager
def pymap(*options):
    port = free_port()
    command = [Path(sys.executable).with_name("pymap"), "--host=127.0.0.1", f"--port={port}"]
    command += [*options, "--no-service=managesieve", "--no-service=admin", "dict"]
    command += ["--demo-user=ada", f"--demo-password={IMAP_PASSWORD}"]

    def listens():
        assert server.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command) as server:
        try:
            wait_for(listens, "pymap")
            yield port
        finally:
            server.terminate()
