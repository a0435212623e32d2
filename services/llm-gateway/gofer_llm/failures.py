"""Why an attempt failed, whether it may pass, and which setting to look at."""

import re
from dataclasses import dataclass
from http import HTTPStatus
from typing import Self

from gofer_llm.calls import AttemptError
from gofer_llm.routes import Target

_MAX_WORDS_CHARACTERS = 300
_MIN_KEY_CHARACTERS = 5  # a shorter one is a stand-in, and hiding it would garble the message
_LITELLM_WRAPPING = re.compile(r"^(litellm\.)?(\w+(Error|Exception)\s*[:-] |\w+: (?=\w+Error))+")


@dataclass(frozen=True)
class Failure:
    status: int
    words: str  # the provider's, without the key
    answered: bool  # LiteLLM reports a failed connection as a 500 too
    retry_after: str

    @classmethod
    def of(cls, error: Exception, key: str | None) -> Self:
        headers = getattr(error, "litellm_response_headers", None) or {}
        timed_out = isinstance(error, TimeoutError)
        status = HTTPStatus.REQUEST_TIMEOUT if timed_out else getattr(error, "status_code", 500)
        words = str(error)
        if key and len(key) >= _MIN_KEY_CHARACTERS:
            words = words.replace(key, "[key]")
        words = _LITELLM_WRAPPING.sub("", " ".join(words.split()))
        words = words.encode(errors="replace").decode()
        return cls(int(status), words, bool(headers), headers.get("retry-after", ""))

    @property
    def is_bad_request(self) -> bool:
        return self.status in (400, 413, 415, 422)

    def explained(self, target: Target, provider: str, timeout_s: float) -> AttemptError:
        transient = self.status in (408, 409, 429) or self.status >= 500
        cause = self._cause(target, provider, timeout_s)
        return AttemptError(f"{target.model} {cause}", transient, self.retry_after)

    def _cause(self, target: Target, provider: str, timeout_s: float) -> str:
        words = self.words[:_MAX_WORDS_CHARACTERS].rstrip(". ")
        said = f"(HTTP {self.status}: {words})"
        key_name = target.key and target.setting("key") if target.own else target.key_name(provider)
        address = target.setting("base_url") if target.base_url else None
        if self.status in (401, 403):
            # A 401 often quotes part of the key.
            said = "(HTTP 401)" if self.status == 401 else said
            if key_name:
                return f"refused the key {said}. Check {key_name}."
            return f"wants a key {said}. Set {target.setting('key')}."
        if self.status == 408 and not self.answered:
            return f"gave no answer in {timeout_s:g} s. To wait longer, raise GOFER_MODEL_TIMEOUT."
        if self.status == 429:
            return f"is over its rate limit or quota {said}."
        if self.status >= 500 and not self.answered:
            return f"gave no usable answer ({words}). Check {address or 'the network'}."
        if self.status >= 500:
            return f"failed {said}." + (f" If this lasts, check {address}." if address else "")
        suspects = " and ".join(filter(None, (target.setting("model"), address)))
        return f"refused the request {said}. Check {suspects}."
