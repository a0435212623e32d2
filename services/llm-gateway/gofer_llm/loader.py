"""Imports LiteLLM off the event loop, on first need, and keeps the environment from steering it."""

import asyncio
import gc
import logging
import os
import re
import sys
from typing import TYPE_CHECKING

from gofer_common.config_names import NAMES

if TYPE_CHECKING:
    from gofer_llm.providers import Providers

log = logging.getLogger(__name__)

_SWITCHES = {
    "LITELLM_MODE": "PRODUCTION",  # in any other mode, importing it loads `.env` files
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_LOCAL_AUTOROUTER_PRESETS": "True",
    "LITELLM_LOCAL_BLOG_POSTS": "True",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_POLICY_TEMPLATES": "True",
}
_ADDRESS = re.compile(r".*_(API_BASE|BASE_URL|API_URL)")
_STEERING = re.compile(rf"(LITELLM|OPENAI|ANTHROPIC)_.*|.*_API_(KEY|TOKEN)|{_ADDRESS.pattern}")
_SWITCH_INTERVAL_S = 0.0005


class Loader:
    def __init__(self) -> None:
        self._loading: asyncio.Task[Providers] | None = None

    async def providers(self) -> "Providers":
        if self._loading is None:
            _shield_from_environment()
            self._loading = asyncio.create_task(asyncio.to_thread(_load))
        return await asyncio.shield(self._loading)

    async def close(self) -> None:
        if self._loading:
            await (await self._loading).close()


def _shield_from_environment() -> None:
    """LiteLLM and the providers' SDKs read keys, addresses and headers from the environment.

    Gofer's own settings stay, for `config` to read; each call passes its key explicitly.
    """
    for name in list(os.environ):
        if _STEERING.fullmatch(name) and name not in NAMES and not name.startswith("GOFER_"):
            del os.environ[name]
            if _ADDRESS.fullmatch(name):
                log.warning("%s is ignored; a model's address is GOFER_MODEL_BASE_URL.", name)
    os.environ.update(_SWITCHES)


def _load() -> "Providers":
    # This thread holds the GIL for seconds. At the usual 5 ms, each wake-up of the loop would wait.
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    try:
        from gofer_llm.providers import Providers

        providers = Providers()
    finally:
        sys.setswitchinterval(usual)
    gc.freeze()  # or each full collection would stop every service to walk LiteLLM's modules
    gc.collect()  # instant now; it resets the count that would put off the next full collection
    return providers
