"""Runs, and what they leave behind."""

from datetime import datetime
from typing import Any, Generic, cast

from pydantic import TypeAdapter
from pydantic_core import to_json
from typing_extensions import TypeVar

from gofer.errors import RunError
from gofer.models.base import Model

T = TypeVar("T", default=Any)


class DownloadedFile(Model):
    artifact_id: str
    url: str
    filename: str
    checksum: str
    file_size: int


class Evidence(Model):
    kind: str
    value: str
    fresh: bool


class MappedError(Model):
    error_code: str
    reasoning: str


class Usage(Model):
    model_calls: int
    input_tokens: int
    cached_input_tokens: int
    output_tokens: int
    cost_usd: float | None


class Savings(Model):
    model_calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float


class Pause(Model):
    """A question for a person. `kind` is approval, help or unknown_action."""

    pause_id: str
    run_id: str
    kind: str
    question: str
    yes_label: str
    no_label: str
    block_label: str
    expires_at: datetime
    url: str | None  # while it is open
    live_url: str | None  # of a call for help: the run's browser
    answer: str | None
    comment: str | None


class RunSummary(Model):
    """A run is over once `finished_at` is set: a failed one may have a retry pending."""

    run_id: str
    title: str
    status: str
    retry_pending: bool
    workflow_permanent_id: str | None
    failure_reason: str | None
    created_at: datetime
    finished_at: datetime | None


class Run(RunSummary, Generic[T]):
    output: Any  # as JSON; see `result`
    attempt: int
    rerun_of: str | None
    pauses: list[Pause]  # the open ones
    failure_category: str | None
    errors: list[MappedError]
    evidence: list[Evidence]
    downloaded_files: list[DownloadedFile]
    recording_url: str | None
    browser_session_id: str | None = None
    browser_profile_id: str | None = None
    mode: str | None
    routine_id: str | None
    learned_routine_id: str | None
    live_steps: list[str]  # what a replay left to the model, and why
    untraced: list[str]  # the places in the output whose values stood on no page
    usage: Usage
    savings: Savings
    _schema: Any = None

    @property
    def result(self) -> T:
        """The output, as the type that was given as `schema`. Raises unless the run completed."""
        if self.status != "completed":
            raise RunError(self)
        if self._schema is None:
            return cast(T, self.output)
        return cast(T, TypeAdapter(self._schema).validate_json(to_json(self.output)))


class BlockRun(Model):
    workflow_run_block_id: str
    label: str
    block_type: str
    status: str
    iteration: list[int]
    failure_reason: str | None
    output: Any
    output_url: str | None  # set if `output` was left out for its size; see `block_output`
    kept: bool
    superseded: bool
    actions: list[dict[str, Any]]


class TimelineItem(Model):
    block: BlockRun
    children: list["TimelineItem"]


class Event(Model):
    """`type` is status, block, thought, action, pause or notice. Only the last event has `run`."""

    type: str
    run_id: str
    text: str
    at: datetime
    status: str | None = None
    label: str | None = None
    iteration: list[int] | None = None
    pause_id: str | None = None
    action_id: str | None = None
    replayed: bool | None = None
    error: str | None = None
    run: Run | None = None


class Artifact(Model):
    artifact_id: str
    artifact_type: str
    filename: str
    file_size: int
    checksum: str
    signed_url: str


class AgentRunSummary(Model):
    workflow_run_id: str
    workflow_permanent_id: str | None
    workflow_title: str
    status: str
    failure_reason: str | None
    errors: list[MappedError]
    created_at: datetime
    finished_at: datetime | None
