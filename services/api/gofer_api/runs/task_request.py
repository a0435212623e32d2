"""The body of a request to run a task."""

from typing import Self

from pydantic import Field, JsonValue, field_validator, model_validator

from gofer_api.runs.request import RunRequest, Short
from gofer_api.wire import Body, web_address
from gofer_common.contracts.browser_options import OpenTab
from gofer_common.errors import InvalidError
from gofer_common.places import urls_in

MAX_PROMPT_CHARS = 100_000
MAX_STEPS = 500
RUN_TYPES = {
    "skyvern-1.0": "task_v1",
    "skyvern-2.0": "task_v2",
    "skyvern-3.0": "task_v3",
    "openai-cua": "openai_cua",
    "anthropic-cua": "anthropic_cua",
    "ui-tars": "ui_tars",
    "yutori-navigator": "yutori_navigator",
}


class ModelChoice(Body):
    model_name: Short | None = Field(None, description="A route of the llm-gateway.")


class TaskRequest(RunRequest):
    prompt: str = Field(max_length=MAX_PROMPT_CHARS, description="The goal, in plain language.")
    url: str | None = Field(None, description="The start page. With no scheme, it gets https.")
    engine: str = Field("skyvern-3.0", json_schema_extra={"enum": list(RUN_TYPES)})
    data_extraction_schema: JsonValue = Field(
        None, description="A JSON Schema, an example of the data, or a description of it."
    )
    error_code_mapping: dict[Short, Short] = Field({}, max_length=100)
    max_steps: int = Field(25, ge=1, le=MAX_STEPS)
    model: ModelChoice = ModelChoice()
    include_action_history_in_verification: bool = Field(
        False, description="The model always sees its history."
    )

    tab: OpenTab | None = Field(None, description="In place of `url`: an open tab to work in.")
    publish_workflow: bool = Field(False, description="Also save the task as an agent.")
    credential_ids: list[Short] = Field([], max_length=20)
    files: list[Short] = Field([], max_length=100, description="`s3_uri` values of uploads.")
    ai_fallback: bool = Field(True, description="The model takes over when a replay can't go on.")

    @field_validator("prompt")
    @classmethod
    def _says_something(cls, prompt: str) -> str:
        if not prompt.strip():
            raise InvalidError("prompt is empty. Say what the task should do.")
        return prompt

    @field_validator("engine")
    @classmethod
    def _known_engine(cls, engine: str) -> str:
        if engine not in RUN_TYPES:
            raise InvalidError(
                f"There is no engine {engine[:100]!r}. "
                f"Leave engine out, or use {', '.join(RUN_TYPES)}."
            )
        return engine

    @field_validator("url")
    @classmethod
    def _start_page(cls, url: str) -> str | None:
        return web_address(url, "url") if url.strip() else None

    @model_validator(mode="after")
    def _one_start(self) -> Self:
        if self.url and self.tab:
            raise InvalidError("Give only one of url and tab.")
        return self

    @property
    def written_urls(self) -> list[str]:
        """Addresses that came from the caller, not from a page, so secrets may be typed there."""
        return list(dict.fromkeys(filter(None, [self.url, *urls_in(self.prompt)])))
