"""Which models a route tries, from the settings alone: nothing here needs LiteLLM."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gofer_common.config_names import PROVIDER_KEYS
from gofer_common.config_values import parse_routes
from gofer_common.contracts.own_model import OwnModelConfig
from gofer_common.errors import ModelError

DEFAULT_ROUTE = "default"
DEFAULT_TIMEOUT_S = 180

# For a provider whose key is all that is set. With several keys, the first here wins.
DEFAULT_MODELS = {
    "anthropic": "anthropic/claude-sonnet-5-5",
    "openai": "openai/gpt-6.2-sol",
    "gemini": "gemini/gemini-3.8-flash",
    "openrouter": "openrouter/openai/gpt-6.2-sol",
    "xai": "xai/grok-4.7",
    "mistral": "mistral/mistral-large-latest",
    "deepseek": "deepseek/deepseek-flash",
    "groq": "groq/qwen/qwen3.8-27b",
}

_NO_MODEL = (
    "No model is set. Export a provider's key (ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY "
    "or OPENROUTER_API_KEY), and Gofer picks a model. Or name one: set GOFER_MODEL to a LiteLLM "
    "name (`gofer config set model NAME`), with its key in GOFER_MODEL_API_KEY or, for a server of "
    "your own, its address in GOFER_MODEL_BASE_URL."
)


@dataclass(frozen=True)
class Target:
    """One model, with the settings that gave it, so that an error can name the one at fault."""

    model: str
    base_url: str | None = None
    key: str | None = None  # the name of a secret setting
    route: str | None = None  # its route in GOFER_MODEL_ROUTES, if it came from there
    own: OwnModelConfig | None = field(default=None, hash=False)  # if an organization brought it

    def setting(self, field: str) -> str:
        """Where the user sets this target's `model`, `base_url` or `key`."""
        if self.own:
            name = {"model": "model_name", "base_url": "api_base", "key": "api_key"}[field]
            return f"`{name}` of the organization's model {self.own.display_name!r}"
        if self.route is not None:
            return f"`{field}` in the route {self.route!r} of GOFER_MODEL_ROUTES"
        return "GOFER_MODEL" + {"model": "", "base_url": "_BASE_URL", "key": "_API_KEY"}[field]

    def key_name(self, provider: str) -> str | None:
        """A provider's usual key goes to another address only when the operator names it."""
        return self.key or (None if self.base_url or self.own else PROVIDER_KEYS.get(provider))

    def missing_key(self, provider: str, settings: Mapping[str, str]) -> str | None:
        name = self.key_name(provider)
        if name is None or name in settings:
            return None
        other = "" if self.key else f" or {self.setting('key')}"
        return f"{self.model} needs a key: set {name}{other}."


def timeout_s(settings: Mapping[str, str]) -> float:
    return float(settings.get("GOFER_MODEL_TIMEOUT", DEFAULT_TIMEOUT_S))


def resolve(settings: Mapping[str, str], name: str | None) -> list[Target]:
    """The models to try, in order, for a route or for a configured model's own name."""
    routes = _routes(settings)
    models: dict[str, list[Target]] = {}
    for target in (target for targets in routes.values() for target in targets):
        models.setdefault(target.model, [target])
    name = name or DEFAULT_ROUTE
    targets = routes.get(name) or models.get(name)
    if targets is None and (name == DEFAULT_ROUTE or not routes):
        raise ModelError(_no_model(settings))
    if targets is None:
        raise ModelError(
            f"There is no route or configured model {name[:100]!r}. The routes are "
            f"{', '.join(routes)}; the models are {', '.join(models)}. "
            "The operator adds others in GOFER_MODEL_ROUTES."
        )
    missing = [target.missing_key(_prefix(target.model), settings) for target in targets]
    if all(missing):
        raise ModelError(" ".join(filter(None, missing)))
    return targets


def is_configured(settings: Mapping[str, str]) -> bool:
    return bool(_routes(settings))


def _routes(settings: Mapping[str, str]) -> dict[str, list[Target]]:
    routes = {
        name: [Target(entry.model, entry.base_url, entry.key, name) for entry in entries]
        for name, entries in parse_routes(settings.get("GOFER_MODEL_ROUTES", "{}")).items()
    }
    listed = routes.pop(DEFAULT_ROUTE, [])
    default = [*_named_model(settings), *listed] or _provider_default(settings)
    return {DEFAULT_ROUTE: default, **routes} if default else routes


def _named_model(settings: Mapping[str, str]) -> list[Target]:
    if "GOFER_MODEL" not in settings:
        return []
    key = "GOFER_MODEL_API_KEY" if "GOFER_MODEL_API_KEY" in settings else None
    return [Target(settings["GOFER_MODEL"], settings.get("GOFER_MODEL_BASE_URL"), key)]


def _provider_default(settings: Mapping[str, str]) -> list[Target]:
    if "GOFER_MODEL_BASE_URL" in settings:
        return []  # pages meant for the operator's own server must not go to a provider instead
    usable = [model for name, model in DEFAULT_MODELS.items() if PROVIDER_KEYS[name] in settings]
    return [Target(model) for model in usable[:1]]


def _no_model(settings: Mapping[str, str]) -> str:
    for name in ("GOFER_MODEL_BASE_URL", "GOFER_MODEL_API_KEY"):
        if name in settings:
            return (
                f"No model is set: {name} is, but GOFER_MODEL must say which model it is for "
                "(`gofer config set model NAME`)."
            )
    return _NO_MODEL


def _prefix(model: str) -> str:
    return model.partition("/")[0] if "/" in model else ""
