import hashlib
import hmac
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from pydantic import SecretStr

from gofer_common.contracts import vault
from gofer_common.errors import (
    InvalidError,
    NotFoundError,
    RefusedError,
    SupersededError,
    UnavailableError,
)
from gofer_common.ids import new_id
from gofer_common.tables import Credential, now
from gofer_vault.revealing import Revealer
from gofer_vault.safe import Safe
from tests.support.scratch import add_org, add_run

PASSWORD = 'pä$$ "word"\n'
HOME = "https://www.example.com"
REF = vault.SecretRef(org_id="o_1", kind="credential", name="cred_1")


@pytest.fixture
def keeper(platform):
    return Revealer(platform, Safe(platform.settings))


@pytest.fixture
async def credential(platform):
    row = Credential(id=new_id("cred"), org_id=await add_org(platform), name="shop", username="ana")
    await platform.db.add(row)
    fields = {"password": PASSWORD}
    seal = vault.Seal(org_id=row.org_id, kind="credential", name=row.id, fields=fields)
    await platform.bus.call(vault.SEAL, seal)
    return row


async def granted_run(platform, credential, **fields):
    fields = {"credential_ids": [credential.id], "trusted_urls": [HOME], **fields}
    return await add_run(platform, fields.pop("org_id", credential.org_id), **fields)


async def reveal(keeper, run, credential, origin=HOME, **changes):
    request = {"org_id": run.org_id, "run_id": run.id, "field": "password", **changes}
    secret = await keeper.reveal(
        vault.Reveal(credential_id=credential.id, origin=origin, **request)
    )
    return secret.value


async def test_a_granted_run_gets_the_fields(platform, keeper, credential):
    run = await granted_run(platform, credential)
    assert await reveal(keeper, run, credential, "https://login.example.com") == PASSWORD
    assert await reveal(keeper, run, credential, field="username") == "ana"


async def test_a_refusal_says_how_to_allow_the_origin(platform, keeper, credential):
    run = await granted_run(platform, credential)
    with pytest.raises(RefusedError) as refusal:
        await reveal(keeper, run, credential, "https://other.net")
    assert "gofer credentials update --origin" in str(refusal.value)
    assert "list https://other.net in the credential's `origins`" in str(refusal.value)


@pytest.mark.parametrize("field", ["username", "password"])
async def test_other_runs_get_nothing(platform, keeper, credential, field):
    not_granted = await granted_run(platform, credential, credential_ids=[])
    with pytest.raises(RefusedError, match="was not given"):
        await reveal(keeper, not_granted, credential, field=field)

    ended = await granted_run(platform, credential, status="completed", finished_at=now())
    with pytest.raises(SupersededError):
        await reveal(keeper, ended, credential, field=field)

    foreign = await granted_run(platform, credential, org_id=await add_org(platform))
    with pytest.raises(NotFoundError, match="no credential"):
        await reveal(keeper, foreign, credential, field=field)
    with pytest.raises(NotFoundError, match="no run"):
        await reveal(keeper, foreign, credential, field=field, org_id=credential.org_id)


async def test_a_key_signs_for_its_organization_until_it_is_forgotten(platform):
    ref = {"org_id": new_id("o"), "kind": "api_key", "name": "key_1"}
    await platform.bus.call(vault.SEAL, vault.Seal(**ref, fields={"value": "the-key"}))
    sign = vault.Sign(org_id=ref["org_id"], api_key_id="key_1", body='{"ü": 1}')
    expected = hmac.new(b"the-key", sign.body.encode(), hashlib.sha256).hexdigest()
    assert (await platform.bus.call(vault.SIGN, sign)).hex == expected
    with pytest.raises(NotFoundError):
        await platform.bus.call(vault.SIGN, sign.model_copy(update={"org_id": new_id("o")}))

    for _ in range(2):
        await platform.bus.call(vault.FORGET, vault.SecretRef(**ref))
    with pytest.raises(NotFoundError):
        await platform.bus.call(vault.SIGN, sign)


@pytest.mark.parametrize("name", ["", "../credential/cred_1", "a//b", "a?version=1", "a%2fb"])
async def test_a_name_is_never_read_as_a_path(platform, name):
    with pytest.raises(InvalidError, match="not the name of a secret"):
        await platform.bus.call(vault.MODEL_KEY, vault.ConfigSecret(org_id="o_1", name=name))


async def failure_with(stack, **changes):
    with pytest.raises(UnavailableError) as failure:
        await Safe(stack.settings.model_copy(update=changes)).write(REF, {"password": "hunter2"})
    assert "hunter2" not in str(failure.value)
    return str(failure.value)


async def test_an_unreachable_vault_is_named(stack):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert f"{url} can't be reached" in await failure_with(stack, vault_url=url)


async def test_a_wrong_token_is_named(stack):
    assert "GOFER_VAULT_TOKEN" in await failure_with(stack, vault_token=SecretStr("expired"))


async def test_a_sealed_vault_is_named(stack):
    """Sealing the shared Vault would fail other tests, so this server plays a sealed one."""

    class Sealed(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            self.send_response(503)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(b'{"errors":["Vault is sealed"]}')

    with HTTPServer(("127.0.0.1", 0), Sealed) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        assert "is sealed" in await failure_with(stack, vault_url=url)
