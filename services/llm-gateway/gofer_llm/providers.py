"""One attempt at one model, through LiteLLM. Slow to import: only `loader` does it."""

import asyncio
import logging
import re
import warnings
from dataclasses import dataclass, field
from typing import Any

import litellm
from litellm.llms.custom_httpx.async_client_cleanup import close_litellm_async_clients

from gofer_llm.calls import Answer, AttemptError, Call
from gofer_llm.failures import Failure
from gofer_llm.messages import alternating, chat_messages
from gofer_llm.routes import Target

# Given no key, LiteLLM would look for one in the environment.
NO_KEY = "none"
# These sign requests with the machine's cloud identity, unless they are given a key.
_CLOUD_PROVIDERS = ("bedrock", "sagemaker", "sagemaker_chat", "vertex_ai")
_ABOUT_JSON_MODE = re.compile(r"response_format|json_object|json mode", re.IGNORECASE)
_ABOUT_TURNS = re.compile(r"must alternate", re.IGNORECASE)
_ABOUT_PICTURES = re.compile(r"image|vision|multi-?modal", re.IGNORECASE)
_NOISY_LOGGERS = ("LiteLLM", "LiteLLM Router", "LiteLLM Proxy", "openai")


@dataclass(frozen=True)
class Endpoint:
    provider: str
    name: str  # the model's, at the provider
    base_url: str | None
    key: str | None = field(repr=False)
    is_blind: bool  # as its owner says

    @property
    def may_see(self) -> bool:
        """A model that the price list doesn't know is offered the pictures."""
        prices = litellm.model_cost
        listed = prices.get(f"{self.provider}/{self.name}") or prices.get(self.name)
        return not self.is_blind and (not listed or bool(listed.get("supports_vision")))

    @property
    def needs_cache_marks(self) -> bool:
        """Claude caches only what is marked, whoever hosts it. Others cache by themselves."""
        hosted_claude = "claude" in self.name.lower() and self.provider != "openai"
        return self.provider == "anthropic" or hosted_claude


class Providers:
    def __init__(self) -> None:
        litellm.suppress_debug_info = True
        litellm.disable_hf_tokenizer_download = True
        for name in _NOISY_LOGGERS:  # they quote prompts and replies
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        warnings.filterwarnings("ignore", "Pydantic serializer warnings")  # and so do these
        self._without_json_mode: set[Target] = set()
        self._alternating: set[Target] = set()
        _warm_up()

    async def close(self) -> None:
        await close_litellm_async_clients()  # type: ignore[no-untyped-call]

    async def attempt(self, call: Call, target: Target) -> Answer:
        endpoint = _endpoint(call, target)
        if _needs_sight(call) and not endpoint.may_see:
            raise _blind(target)
        try:
            async with asyncio.timeout(call.timeout_s):
                return _answer(target, await self._negotiate(call, target, endpoint))
        except AttemptError:
            raise
        except Exception as error:  # LiteLLM passes on whatever a provider's reply causes
            failure = Failure.of(error, endpoint.key)
            raise failure.explained(target, endpoint.provider, call.timeout_s) from None

    async def _negotiate(self, call: Call, target: Target, endpoint: Endpoint) -> Any:
        """Ask again in a plainer form if the form is what the server rejects."""
        parts = call.prompt.parts
        pictures = call.pictures if endpoint.may_see else {}
        json_mode = (
            call.prompt.json_object
            and target not in self._without_json_mode
            and any("json" in part.text.lower() for part in parts)  # or OpenAI refuses the mode
        )
        alternate = target in self._alternating
        while True:
            messages = chat_messages(parts, pictures, endpoint.needs_cache_marks)
            asked: dict[str, Any] = {"messages": alternating(messages) if alternate else messages}
            if json_mode:
                asked["response_format"] = {"type": "json_object"}
            try:
                return await _send(call, target, endpoint, asked)
            except AttemptError:
                raise
            except Exception as error:
                failure = Failure.of(error, endpoint.key)
                if json_mode and failure.is_bad_request and _ABOUT_JSON_MODE.search(failure.words):
                    json_mode = False
                    self._without_json_mode.add(target)
                elif not alternate and _ABOUT_TURNS.search(failure.words):
                    alternate = True
                    self._alternating.add(target)
                elif pictures and (failure.is_bad_request or _ABOUT_PICTURES.search(failure.words)):
                    if _needs_sight(call):
                        if _ABOUT_PICTURES.search(failure.words):
                            raise _blind(target, f" ({failure.words[:200]})") from None
                        raise
                    pictures = {}
                else:
                    raise


async def _send(call: Call, target: Target, endpoint: Endpoint, asked: dict[str, Any]) -> Any:
    asked |= target.own.options if target.own else {}
    if target.own and target.base_url:
        reply = await call.post(target, endpoint.key, {"model": endpoint.name, **asked})
        return litellm.ModelResponse(choices=reply["choices"], usage=reply.get("usage") or {})
    return await litellm.acompletion(
        model=f"{endpoint.provider}/{endpoint.name}",
        api_base=endpoint.base_url,
        api_key=endpoint.key,
        drop_params=True,
        timeout=call.timeout_s,
        max_retries=0,
        **asked,
    )


def _needs_sight(call: Call) -> bool:
    return any(part.image_required for part in call.prompt.parts)


def _blind(target: Target, detail: str = "") -> AttemptError:
    return AttemptError(
        f"{target.model} can't read pictures{detail}, and a scan or an image needs that. Give the "
        f"block a model with vision, or change {target.setting('model')}."
    )


def _endpoint(call: Call, target: Target) -> Endpoint:
    provider, name = _provider_and_name(target)
    if missing := target.missing_key(provider, call.keys):
        raise AttemptError(missing)
    key = call.keys.get(target.key_name(provider) or "")
    if key is None and provider not in _CLOUD_PROVIDERS:
        key = NO_KEY
    return Endpoint(
        provider, name, target.base_url, key, bool(target.own and not target.own.supports_vision)
    )


def _provider_and_name(target: Target) -> tuple[str, str]:
    prefix, _, name = target.model.partition("/")
    if name and prefix in litellm.provider_list:
        return prefix, name
    if target.base_url:
        return "openai", target.model
    try:
        name, provider, _, _ = litellm.get_llm_provider(target.model)
    except litellm.exceptions.BadRequestError:
        raise AttemptError(
            f"LiteLLM knows no provider of {target.model}. Write {target.setting('model')} as "
            f"provider/model or, for an OpenAI-compatible server, set {target.setting('base_url')}."
        ) from None
    return provider, name


def _answer(target: Target, response: Any) -> Answer:
    choice, usage = response.choices[0], response.usage
    return Answer(
        # JSON can carry half a surrogate pair, which nothing downstream could encode.
        text=(choice.message.content or "").encode(errors="replace").decode(),
        model=target.model,
        finish_reason=choice.finish_reason,
        input_tokens=usage.prompt_tokens or 0,
        cached_input_tokens=getattr(usage.prompt_tokens_details, "cached_tokens", 0) or 0,
        output_tokens=usage.completion_tokens or 0,
        cost_usd=response._hidden_params.get("response_cost"),
        is_own=target.own is not None,
    )


def _warm_up() -> None:
    """Load now, in the loader's thread, what LiteLLM would load during the first call."""
    import openai.resources.chat  # noqa: F401

    litellm.completion("openai/warm-up", [{"role": "user", "content": "."}], mock_response=".")
