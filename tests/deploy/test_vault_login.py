"""The vault service's token, on the real Vault."""

import asyncio
import uuid
from contextlib import contextmanager

import pytest
from hvac.exceptions import Forbidden
from pydantic import SecretStr

from gofer_common.contracts.vault import SecretRef
from gofer_common.errors import NotFoundError, UnavailableError
from gofer_vault.login import client_of
from gofer_vault.safe import Safe
from tests.support.stack import wait_for

REF = SecretRef(org_id="o_login", kind="credential", name="cred_1")
IDS = {"vault_role_id": uuid.uuid4().hex, "vault_secret_id": SecretStr(uuid.uuid4().hex)}


@pytest.fixture(scope="module")
def admin(stack):
    root = stack.settings.vault_token.get_secret_value()
    env = {
        "VAULT_TOKEN": root,
        "GOFER_VAULT_ROLE_ID": IDS["vault_role_id"],
        "GOFER_VAULT_SECRET_ID": IDS["vault_secret_id"].get_secret_value(),
    }
    result = stack.gofer("deploy", "vault", "--url", stack.settings.vault_url, env=env)
    assert result.returncode == 0, result.stderr
    return client_of(stack.settings, root)


def safe_with(stack, **login):
    return Safe(stack.settings.model_copy(update={"vault_token": SecretStr("")} | login))


@contextmanager
def renewing(safe):
    task = asyncio.create_task(safe.login.keep_fresh())
    yield
    task.cancel()


async def test_the_role_keeps_secrets_and_can_do_nothing_else(stack, admin):
    safe = safe_with(stack, **IDS)
    await safe.write(REF, {"password": "one"})
    safe.login.client.auth.token.lookup_self()
    admin.auth.token.revoke(safe.login.client.token)
    assert await safe.read(REF, "password") == "one"
    await safe.delete(REF)
    with pytest.raises(NotFoundError):
        await safe.read_all(REF)
    client = safe.login.client
    for forbidden in (client.sys.list_acl_policies, client.auth.token.create):
        with pytest.raises(Forbidden):
            forbidden()


async def test_a_wrong_id_is_named(stack, admin):
    safe = safe_with(stack, **IDS | {"vault_secret_id": SecretStr("wrong")})
    with pytest.raises(UnavailableError, match="refused GOFER_VAULT_ROLE_ID"):
        await safe.read_all(REF)


async def test_a_given_token_outlives_one_that_nobody_renews(stack, admin):
    def token():
        made = admin.auth.token.create(policies=["gofer"], no_default_policy=True, period="3s")
        return made["auth"]["client_token"]

    safe = safe_with(stack, vault_token=SecretStr(token()))
    neglected = client_of(stack.settings, token())
    with renewing(safe):
        await asyncio.to_thread(wait_for, lambda: not neglected.is_authenticated(), "its end")
        await safe.write(REF, {"password": "two"})
        assert await safe.read(REF, "password") == "two"
