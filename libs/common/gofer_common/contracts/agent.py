"""What a run does, and how it ends. A task is an agent with one block."""

from typing import Literal

from pydantic import BaseModel, JsonValue

FinalStatus = Literal["completed", "failed", "terminated", "canceled", "timed_out"]


class TaskBlock(BaseModel):
    """Work towards a goal in the browser."""

    block_type: Literal["task"] = "task"
    label: str = "task"
    goal: str
    url: str | None = None
    data_schema: JsonValue = None  # as `data_schema.normalize` returned it
    error_code_mapping: dict[str, str] = {}
    max_steps: int = 25  # model replies; a replay takes none
    model: str | None = None  # a route of the gateway
    credential_ids: list[str] = []
    file_ids: list[str] = []  # uploaded artifacts that may be given to the site
    disable_cache: bool = False  # don't replay
    ai_fallback: bool = True  # when a replay can't go on, the model takes over


class AgentDefinition(BaseModel):
    blocks: list[TaskBlock]
    headed: bool = False


class Evidence(BaseModel):
    """A proof of success that code confirmed."""

    kind: Literal["text", "url", "file"]
    value: str
    fresh: bool  # it appeared through the run's own actions


class MappedError(BaseModel):
    error_code: str
    reasoning: str
    confidence_float: float = 1.0


class BlockResult(BaseModel):
    status: FinalStatus
    output: JsonValue = None
    failure_reason: str | None = None
    failure_category: str | None = None
    errors: list[MappedError] = []
    evidence: list[Evidence] = []
    steps: int = 0  # model replies
    mode: Literal["live", "replay", "mixed"] = "live"
    routine_id: str | None = None  # the routine that was replayed
    learned_routine_id: str | None = None
