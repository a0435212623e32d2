"""The names of the settings in `config`. The CLI reads them, so this module imports little."""

import os

# LiteLLM's name for each provider, and the variable that usually holds its key.
PROVIDER_KEYS = {
    "anthropic": "ANTHROPIC_API_KEY",
    "openai": "OPENAI_API_KEY",
    "gemini": "GEMINI_API_KEY",
    "openrouter": "OPENROUTER_API_KEY",
    "xai": "XAI_API_KEY",
    "mistral": "MISTRAL_API_KEY",
    "deepseek": "DEEPSEEK_API_KEY",
    "groq": "GROQ_API_KEY",
}

MODEL_KEY_NAMES = ("GOFER_MODEL_API_KEY", *PROVIDER_KEYS.values())
SEARCH_KEY_NAMES = ("SERPAPI_API_KEY", "EXA_API_KEY")
# The whole of an address is the secret, so that its password goes to no other host.
SECRET_NAMES = (*MODEL_KEY_NAMES, *SEARCH_KEY_NAMES, "GOFER_SMTP_URL", "GOFER_PROXIES")
# Each replaces the usual address of a hosted service.
URL_NAMES = ("GOFER_GOOGLE_URL", "GOFER_SERPAPI_URL", "GOFER_EXA_URL")
NAMES = (
    "GOFER_MODEL",
    "GOFER_MODEL_BASE_URL",
    "GOFER_MODEL_TIMEOUT",
    "GOFER_MODEL_ROUTES",
    "GOFER_ALLOW_HOSTS",
    "GOFER_SMTP_FROM",
    *URL_NAMES,
    *SECRET_NAMES,
)


def from_environment() -> dict[str, str]:
    """The settings that this process's environment gives. An empty variable gives none."""
    return {name: value for name in NAMES if (value := os.environ.get(name, "").strip())}
