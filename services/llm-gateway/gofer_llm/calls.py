"""What one attempt takes and gives, in terms that need no LiteLLM."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from gofer_common.contracts.llm import Prompt


@dataclass(frozen=True)
class Call:
    prompt: Prompt
    pictures: Mapping[str, str]  # artifact id -> data URL
    keys: Mapping[str, str] = field(repr=False)  # setting name -> key
    timeout_s: float
    post: Callable[..., Awaitable[Any]]  # to an address that an organization gave


@dataclass(frozen=True)
class Answer:
    text: str
    model: str
    finish_reason: str = "stop"
    input_tokens: int = 0  # those read from the provider's cache included
    cached_input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None
    from_cache: bool = False
    is_own: bool = False  # from a model that the organization pays for itself


class AttemptError(Exception):
    """The message is for the user: it names the model and the setting at fault, and no key."""

    def __init__(self, message: str, transient: bool = False, retry_after: str = "") -> None:
        super().__init__(message)
        self.transient = transient
        self.retry_after = retry_after  # the header, as the provider sent it
