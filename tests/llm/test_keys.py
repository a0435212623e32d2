"""A key goes only where the operator sent it."""

import pytest

from gofer_common import config
from gofer_common.config_names import PROVIDER_KEYS
from gofer_common.errors import InvalidError, ModelError
from gofer_llm.routes import DEFAULT_MODELS
from tests.llm.provider import Fail

# LiteLLM hides this warning itself, but pytest resets the filters for each test.
pytestmark = pytest.mark.filterwarnings("ignore:.*`ReadOnly` qualifier")


@pytest.mark.parametrize("name", ["local-model", "together_ai/a", *DEFAULT_MODELS.values()])
async def test_no_providers_key_goes_to_a_custom_address(rig, monkeypatch, name):
    for key_name in (*PROVIDER_KEYS.values(), "TOGETHERAI_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(key_name, "secret-of-the-environment")
    await rig.configure(GOFER_MODEL=name, **dict.fromkeys(PROVIDER_KEYS.values(), "secret-saved"))
    rig.provider.script = [Fail(401)]
    with pytest.raises(ModelError, match="wants a key"):
        await rig.ask()
    assert "secret-" not in rig.provider.received[0].text


async def test_each_model_gets_the_key_that_is_named_for_it(rig, model, spare):
    route = [
        {"model": "keyless", "base_url": spare.url},
        {"model": "keyed", "base_url": spare.url, "key": "GROQ_API_KEY"},
    ]
    await rig.configure(
        GOFER_MODEL_API_KEY="key-main",
        GROQ_API_KEY="key-groq",
        GOFER_MODEL_ROUTES={"default": route},
    )
    rig.provider.script, spare.script = [Fail(401)], [Fail(401), *spare.script]
    await rig.ask()
    sent = [
        [key for key in ("key-main", "key-groq") if key in request.text]
        for request in (*rig.provider.received, *spare.received)
    ]
    assert sent == [["key-main"], [], ["key-groq"]]


async def test_a_changed_or_removed_key_counts_from_the_next_call(rig):
    for key in ("first", "second", None):
        await rig.configure(GOFER_MODEL_API_KEY=key)
        await rig.ask()
    sent = [request.headers["authorization"] for request in rig.provider.received]
    assert sent == ["Bearer first", "Bearer second", "Bearer none"]


async def test_the_gateway_opens_no_mail_or_proxy_password(rig, monkeypatch):
    await rig.configure(
        GOFER_MODEL_API_KEY="key-main",
        GOFER_SMTP_URL="smtp://ada:hunter2@mail.example",
        GOFER_PROXIES="US=http://ada:hunter2@proxy.example:8080",
    )
    opened, secret = [], config.secret
    monkeypatch.setattr(config, "secret", lambda p, row: opened.append(row.name) or secret(p, row))
    await rig.ask()
    assert opened == ["GOFER_MODEL_API_KEY"]
    with pytest.raises(InvalidError, match="must be the name of a key setting"):
        await rig.configure(GOFER_MODEL_ROUTES={"a": [{"model": "m", "key": "GOFER_SMTP_URL"}]})
