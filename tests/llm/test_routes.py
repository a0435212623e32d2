"""Which model and key a setting leads to. Nothing here makes a call."""

import json

import pytest

from gofer_common.config_names import PROVIDER_KEYS
from gofer_common.errors import ModelError
from gofer_llm.loader import Loader
from gofer_llm.routes import DEFAULT_MODELS, resolve

URL = "http://127.0.0.1:1/v1"
ROUTES = {
    "GOFER_MODEL": "ollama/first",
    "GOFER_MODEL_ROUTES": json.dumps({"default": ["ollama/second"], "fast": ["ollama/third"]}),
}


def models(settings, route=None):
    return [target.model for target in resolve(settings, route)]


@pytest.mark.parametrize("provider", PROVIDER_KEYS)
async def test_a_providers_key_alone_picks_a_listed_model_that_can_see(provider):
    await Loader().providers()
    import litellm  # after the loader, which keeps it from fetching a price list

    [target] = resolve({PROVIDER_KEYS[provider]: "digest"}, None)
    assert target.model == DEFAULT_MODELS[provider]
    assert target.key_name(provider) == PROVIDER_KEYS[provider]
    listed = litellm.model_cost.get(target.model) or litellm.model_cost[target.model.split("/")[1]]
    assert (listed["litellm_provider"], listed["mode"]) == (provider, "chat")
    assert listed["supports_vision"]
    assert "deprecation_date" not in listed


def test_a_task_names_a_route_or_a_configured_model():
    assert models(ROUTES) == models(ROUTES, "default") == ["ollama/first", "ollama/second"]
    assert models(ROUTES, "fast") == models(ROUTES, "ollama/third") == ["ollama/third"]
    assert models(ROUTES, "ollama/first") == ["ollama/first"]
    listing = "routes are default, fast; the models are ollama/first, ollama/second, ollama/third"
    with pytest.raises(ModelError, match=listing):
        resolve({**ROUTES, "OPENAI_API_KEY": "digest"}, DEFAULT_MODELS["openai"])


def test_a_named_model_is_never_joined_by_a_guessed_one():
    assert models({"GOFER_MODEL": "ollama/a", "OPENAI_API_KEY": "digest"}) == ["ollama/a"]
    routes = {"GOFER_MODEL_ROUTES": ROUTES["GOFER_MODEL_ROUTES"], "OPENAI_API_KEY": "digest"}
    assert models(routes) == ["ollama/second"]


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({}, "No model is set. Export .*ANTHROPIC_API_KEY.*gofer config set model NAME"),
        ({"GOFER_MODEL_API_KEY": "digest"}, "GOFER_MODEL must say which model"),
        ({"GOFER_MODEL_BASE_URL": URL, "OPENAI_API_KEY": "digest"}, "GOFER_MODEL must say which"),
        ({"GOFER_MODEL": "anthropic/a"}, "set ANTHROPIC_API_KEY or GOFER_MODEL_API_KEY"),
        (
            {"GOFER_MODEL_ROUTES": '{"default": [{"model": "a", "key": "XAI_API_KEY"}]}'},
            "a needs a key: set XAI_API_KEY",
        ),
    ],
)
def test_with_no_usable_model_the_error_says_what_to_set(settings, advice):
    with pytest.raises(ModelError, match=advice):
        resolve(settings, None)
