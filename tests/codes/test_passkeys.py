"""Passkeys, with each signature checked by the site."""

import base64
import hashlib
import json
import secrets

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support import runs
from tests.support.model import done, stop
from tests.support.two_factor import add_login

PAGE = """<button onclick="go('get')">Use passkey</button>
<button onclick="go('create')">Add</button>
<p id=said></p><script>
const bytes = (text) => new TextEncoder().encode(text);
const text = (buffer) => buffer && btoa(String.fromCharCode(...new Uint8Array(buffer)));
async function go(how) {
  const publicKey = {
    challenge: bytes("%s"), rpId: "%s", rp: { name: "Shop" },
    user: { id: bytes("ada"), name: "ada", displayName: "Ada" },
    pubKeyCredParams: [{ type: "public-key", alg: -7 }],
    authenticatorSelection: { residentKey: "required" },
  };
  try {
    const { response: r } = await navigator.credentials[how]({ publicKey });
    const parts = [r.clientDataJSON, r.authenticatorData, r.signature, r.getPublicKey?.()];
    const reply = await fetch(`/${how}`, { method: "POST", body: JSON.stringify(parts.map(text)) });
    said.textContent = await reply.text();
  } catch (error) {
    said.textContent = `Refused: ${error.name}`;
  }
}</script>"""


class Shop:
    def __init__(self, site, host="localhost"):
        self.url, self.rp_id = f"http://{host}:{site.port}", "localhost"
        self.key, self.counters = None, []
        site["/"], site["POST /create"], site["POST /get"] = self._page, self._create, self._get

    def _page(self, _):
        self.challenge = secrets.token_hex(9)
        return PAGE % (self.challenge, self.rp_id)

    def _create(self, request):
        self.key = serialization.load_der_public_key(base64.b64decode(json.loads(request.body)[3]))
        return "Passkey accepted"

    def _get(self, request):
        client, data, signature = map(base64.b64decode, json.loads(request.body)[:3])
        self.key.verify(
            signature, data + hashlib.sha256(client).digest(), ec.ECDSA(hashes.SHA256())
        )
        assert data[:32] == hashlib.sha256(self.rp_id.encode()).digest()
        assert json.loads(client)["origin"] == self.url
        assert base64.urlsafe_b64decode(json.loads(client)["challenge"]).decode() == self.challenge
        self.counters.append(int.from_bytes(data[33:37]))
        return "Passkey accepted"


@pytest.fixture(autouse=True)
def uses_passkeys(model):
    def brain(view):
        if "Refused" in view.page:
            return stop(view.page)
        if "accepted" in view.page:
            return done("Passkey accepted")
        if "- click" in view.history:
            return [view.do("wait")]
        return [view.do("click", "Add" if "Task: Enroll" in view.text else "Use passkey")]

    model.brain = brain


def test_an_imported_passkey_signs_in_on_its_own_site_alone(api, site, new_site):
    shop, key = Shop(site), ec.generate_private_key(ec.SECP256R1())
    shop.key = key.public_key()
    pem = key.private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.TraditionalOpenSSL,
        serialization.NoEncryption(),
    )
    passkey = {"rp_id": "localhost", "credential_id": "ab-_cd12", "user_handle": "YWRh"}
    passkey |= {"private_key": pem.decode(), "sign_count": 40}
    login = add_login(api, password="", passkey=passkey)
    other = Shop(new_site(), "127.0.0.1")

    for _ in range(2):
        runs.complete(api, "Sign in", shop.url, credential_ids=[login], disable_cache=True)
    elsewhere = runs.run(api, "Sign in", other.url, credential_ids=[login])

    assert 40 < shop.counters[0] < shop.counters[1]
    assert "Refused: SecurityError" in elsewhere["failure_reason"]


@pytest.mark.slow
def test_a_passkey_that_a_run_enrolls_is_kept_through_an_update(api, site):
    shop = Shop(site)
    login = add_login(api, totp_type="passkey")

    runs.complete(api, "Enroll", shop.url, credential_ids=[login])
    body = {"name": "a", "credential_type": "password"}
    body["credential"] = {"username": "ada", "password": "another"}
    updated = api.post(f"/v1/credentials/{login}/update", json=body).json()
    runs.complete(api, "Sign in", shop.url, credential_ids=[login])

    assert (updated["credential"]["passkey_rp_id"], len(shop.counters)) == ("localhost", 1)


@pytest.mark.slow
def test_the_next_run_in_a_kept_browser_has_no_passkey(api, site, model):
    shop, login = Shop(site), add_login(api, totp_type="passkey")
    session = api.post("/v1/browser_sessions", json={}).json()["browser_session_id"]
    runs.complete(api, "Enroll", shop.url, credential_ids=[login], browser_session_id=session)
    asks = "PublicKeyCredential.isUserVerifyingPlatformAuthenticatorAvailable()"
    site["/"] = (
        f"<script>{asks}.then((has) => fetch('/has', {{method: 'POST', body: has}}))</script>"
    )
    model.brain = lambda view: stop("Seen.")

    for logins in ([], [login]):
        runs.run(api, "Look", shop.url, credential_ids=logins, browser_session_id=session)
    api.post(f"/v1/browser_sessions/{session}/close")

    assert [request.body for request in site.received("/has")] == [b"false", b"true"]
