"""The request for a page action, and what each type of action gives its block."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, JsonValue, StringConstraints, model_validator

from gofer_api.runs.request import RunRequest, Short
from gofer_api.runs.task_request import MAX_PROMPT_CHARS, ModelChoice
from gofer_api.wire import Body, web_address
from gofer_common.contracts.agent import MappedError
from gofer_common.errors import InvalidError

Long = Annotated[str, StringConstraints(max_length=MAX_PROMPT_CHARS)]
Words = Annotated[Long, StringConstraints(strip_whitespace=True, min_length=1)]
Data = Long | dict[str, JsonValue] | None


class BaseAction(Body):
    model: ModelChoice = ModelChoice()

    @property
    def block_fields(self) -> dict[str, Any]:
        raise NotImplementedError

    @property
    def inputs(self) -> dict[str, JsonValue]:
        """What may differ from call to call, with the same routine."""
        return {}


class Act(BaseAction):
    type: Literal["ai_act"]
    intention: Words
    data: Data = None

    @property
    def block_fields(self) -> dict[str, Any]:
        return {"prompt": self.intention}

    @property
    def inputs(self) -> dict[str, JsonValue]:
        return {"data": self.data or None}


class OnElement(BaseAction):
    intention: Long = ""
    selector: Short | None = None
    data: Data = None
    timeout: float | None = Field(
        None, ge=0, le=600_000, description="Milliseconds for the element to become usable."
    )

    @model_validator(mode="after")
    def _names_an_element(self) -> Self:
        if not (self.intention.strip() or self.selector):
            raise InvalidError("The action needs an intention or a selector.")
        return self

    @property
    def block_fields(self) -> dict[str, Any]:
        timeout_s = self.timeout and self.timeout / 1000
        return {"prompt": self.intention.strip(), "selector": self.selector, "timeout_s": timeout_s}

    @property
    def inputs(self) -> dict[str, JsonValue]:
        return {"data": self.data or None}


class Click(OnElement):
    type: Literal["ai_click"]


class InputText(OnElement):
    type: Literal["ai_input_text"]
    value: Long = ""
    totp_identifier: Short | None = None
    totp_url: str | None = None

    @property
    def block_fields(self) -> dict[str, Any]:
        url = self.totp_url and web_address(self.totp_url, "totp_url")
        codes = {"totp_identifier": self.totp_identifier, "totp_verification_url": url}
        return super().block_fields | codes

    @property
    def inputs(self) -> dict[str, JsonValue]:
        return super().inputs | {"text": self.value or None}


class SelectOption(OnElement):
    type: Literal["ai_select_option"]
    value: Long = ""

    @property
    def inputs(self) -> dict[str, JsonValue]:
        return super().inputs | {"option": self.value or None}


class UploadFile(OnElement):
    type: Literal["ai_upload_file"]
    file_url: Words = Field(description="An upload's `s3_uri`, or a web address.")

    @property
    def inputs(self) -> dict[str, JsonValue]:
        return super().inputs | {"file": self.file_url}


class Extract(BaseAction):
    type: Literal["extract"]
    prompt: Words
    extract_schema: JsonValue = None
    error_code_mapping: dict[Short, Short] = Field({}, max_length=100)
    intention: Long = ""
    data: Data = None

    @property
    def block_fields(self) -> dict[str, Any]:
        return {
            "prompt": "\n".join(dict.fromkeys(filter(None, [self.prompt, self.intention]))),
            "data_schema": self.extract_schema,
            "error_code_mapping": self.error_code_mapping,
        }

    @property
    def inputs(self) -> dict[str, JsonValue]:
        return {"data": self.data or None}


class Question(BaseAction):
    type: Literal["validate", "locate_element"]
    prompt: Words

    @property
    def block_fields(self) -> dict[str, Any]:
        return {"prompt": self.prompt}


class Prompt(BaseAction):
    type: Literal["prompt"]
    prompt: Words
    response_schema: JsonValue = None

    @property
    def block_fields(self) -> dict[str, Any]:
        return {"prompt": self.prompt, "data_schema": self.response_schema}


Action = Act | Click | InputText | SelectOption | UploadFile | Extract | Question | Prompt


class ActionRequest(RunRequest):
    url: Long = Field(
        "", description="Of the open tab, which is not reloaded. Unset, the session's current tab."
    )
    target_id: Short | None = Field(None, max_length=100, description="That tab's CDP id.")
    action: Action = Field(discriminator="type")
    workflow_run_id: Short | None = Field(
        None, description="From an earlier reply. This action becomes a part of that run."
    )
    ai_fallback: bool = Field(True, description="The model takes over when a replay can't go on.")

    @model_validator(mode="after")
    def _has_a_page(self) -> Self:
        if not (self.url or self.browser_session_id or self.action.type == "prompt"):
            raise InvalidError("Give the page's url, or a browser_session_id.")
        if not (self.browser_session_id or self.browser_address or self.action.type == "prompt"):
            self.url = web_address(self.url, "url")
        return self


class ActionReply(BaseModel):
    workflow_run_id: str  # the script's first action
    run_id: str  # this one
    result: JsonValue


class ActionFailure(BaseModel):
    detail: str
    run_id: str
    failure_category: str | None
    errors: list[MappedError]
