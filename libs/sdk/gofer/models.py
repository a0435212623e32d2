"""What the API returns."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel


class Model(BaseModel, extra="allow"):
    """Fields that this client doesn't know are kept."""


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


class Run(RunSummary):
    output: Any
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


class Fault(Model):
    place: str = ""
    line: int | None = None
    message: str
    suggestion: str | None = None


class Verdict(Model):
    valid: bool
    faults: list[Fault]
    warnings: list[Fault]


class Agent(Model):
    agent_id: str
    title: str
    version: int
    folder_id: str | None
    tags: list[str]
    workflow_definition: dict[str, Any]
    modified_at: datetime

    @property
    def input_types(self) -> dict[str, str]:
        return {
            parameter["key"]: parameter["workflow_parameter_type"]
            for parameter in self.workflow_definition["parameters"]
            if parameter["parameter_type"] == "workflow"
        }


class SavedAgent(Agent):
    warnings: list[Fault]
    changed: bool


class Folder(Model):
    folder_id: str
    title: str
    description: str | None
    workflow_count: int


class Login(Model):
    """What may be shown of a credential: a username, a card's last digits, a secret's label."""

    username: str | None = None
    totp_type: str | None = None
    totp_identifier: str | None = None
    totp_inbox: dict[str, Any] | None = None
    passkey_rp_id: str | None = None
    secret_label: str | None = None
    last_four: str | None = None
    brand: str | None = None


class Credential(Model):
    credential_id: str
    name: str
    credential_type: str
    credential: Login
    origins: list[str]


class Routine(Model):
    routine_id: str
    version: int
    status: str
    pinned: bool
    held_because: str | None
    goal: str
    url: str | None
    step_count: int
