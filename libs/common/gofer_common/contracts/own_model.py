"""A model that an organization brings, in the shape of Skyvern's custom LLMs."""

from typing import Literal

from pydantic import BaseModel, Field


class OwnModelConfig(BaseModel):
    display_name: str = Field(
        min_length=1,
        max_length=200,
        description="What `model_name` of a run or a block says to use it.",
    )
    provider: Literal[
        "openai_compatible",
        "ollama",
        "openrouter",
        "anthropic",
        "openai",
        "gemini",
        "xai",
        "mistral",
        "deepseek",
        "groq",
    ]
    # LiteLLM would take some other names for instructions, and providers put them in a path.
    model_name: str = Field(pattern=r"^\w[\w:@+-]*([./][\w:@+-]+)*$", max_length=200)
    api_base: str | None = Field(None, description="For `openai_compatible` and `ollama`.")
    supports_vision: bool = True
    max_completion_tokens: int | None = Field(None, ge=1, le=10**7)
    temperature: float | None = Field(None, ge=0, le=2)
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh"] | None = None
    is_default: bool = Field(False, description="Gofer's: for every call that names no model.")

    @property
    def options(self) -> dict[str, object]:
        names = {"max_completion_tokens", "temperature", "reasoning_effort"}
        return self.model_dump(include=names, exclude_none=True)
