"""A site with a second factor, and a brain that signs in to it."""

import base64
import hmac
import re
import secrets
import time

from tests.support.model import done

PASSWORD = "correct horse"
ONE_FIELD = "<label>Code <input name=code></label><button>Verify</button>"


def new_seed():
    return base64.b32encode(secrets.token_bytes(20)).decode()


def totp(seed, step, digits=6, algorithm="sha1"):
    """RFC 4226, apart from the library that Gofer uses."""
    digest = hmac.digest(base64.b32decode(seed), step.to_bytes(8), algorithm)
    number = int.from_bytes(digest[digest[-1] & 15 :][:4]) & 0x7FFFFFFF
    return str(number % 10**digits).zfill(digits)


def add_login(api, origins=(), **fields):
    credential = {"username": "ada", "password": PASSWORD, **fields}
    body = {"name": "portal", "credential_type": "password", "credential": credential}
    reply = api.post("/v1/credentials", json=body | {"origins": list(origins)})
    assert reply.is_success, reply.text
    return reply.json()["credential_id"]


def push(api, identifier, content, **fields):
    body = {"totp_identifier": identifier, "content": content, **fields}
    reply = api.post("/v1/credentials/totp", json=body)
    assert reply.is_success, reply.text
    return reply.json()


class Portal:
    """Each sign-in withdraws the last code, and `send`s a new one. A code is good once."""

    def __init__(self, site, send=None, seed=None, period=30, boxes=ONE_FIELD):
        self.site, self.send, self.seed, self.period = site, send, seed, period
        self.boxes = boxes
        self.sent, self.accepted, self.refused = [], [], []
        site["/"] = (
            "<form method=post action=/login><label>User <input name=user></label>"
            "<label>Password <input type=password name=password></label><button>Next</button>"
        )
        site["POST /login"] = self._login
        site["POST /verify"] = lambda request: self._verify("".join(request.form.values()))
        site["/magic"] = lambda request: self._verify(request.query["token"])

    def _login(self, request):
        if self.send:
            self.sent.append(f"{secrets.randbelow(10**6):06}")
            self.send(self.sent[-1])
        return f"<h1>Second step</h1><form method=post action=/verify>{self.boxes}</form>"

    def _verify(self, given):
        step = int(time.time() // self.period)
        valid = [totp(self.seed, step - late) for late in (0, 1)] if self.seed else self.sent[-1:]
        good = given.removeprefix("link-token-") in valid and given not in self.accepted
        (self.accepted if good else self.refused).append(given)
        return f"<h1>Welcome back</h1><p>You gave {given}" if good else "<h1>Wrong code</h1>"


def brain(view, by_link=False):
    """It takes the placeholders from the task's text."""
    if "Welcome" in view.page:
        return done("Welcome back")
    assert "FAILED" not in view.history, view.history
    named = {field: whole for whole, field in re.findall(r"(\{\{\w+\.(\w+)\}\})", view.history)}
    if "Second step" not in view.page:
        return [
            view.do("fill", "User", text=named.get("username", "ada")),
            view.do("fill", "Password", text=named.get("password", "typed")),
            view.do("click", "Next", repeatable=True),
        ]
    if by_link:
        return [view.do("goto", url=named["magic_link"])]
    first = re.search(r"\[(\w+)\] (?:textbox|spinbutton|password)", view.page)[1]
    verify = [view.do("click", "Verify", repeatable=True)] if '"Verify"' in view.page else []
    return [view.do("fill", ref=first, text=named["totp"]), *verify]
