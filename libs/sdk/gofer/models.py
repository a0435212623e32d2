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


class Run(Model):
    run_id: str
    status: str
    output: Any
    failure_reason: str | None
    failure_category: str | None
    errors: list[MappedError]
    evidence: list[Evidence]
    downloaded_files: list[DownloadedFile]
    recording_url: str | None
    mode: str | None
    routine_id: str | None
    learned_routine_id: str | None
    usage: Usage
    created_at: datetime
    finished_at: datetime | None


class Event(Model):
    """`type` is status, thought, action or notice. Only the last event has `run`."""

    type: str
    run_id: str
    text: str
    at: datetime
    status: str | None = None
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


class Login(Model):
    username: str


class Credential(Model):
    credential_id: str
    name: str
    credential: Login
    origins: list[str]


class Routine(Model):
    routine_id: str
    version: int
    status: str
    held_because: str | None
    goal: str
    url: str | None
    step_count: int
