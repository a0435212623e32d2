"""Agents, their folders and tags, and the Copilot."""

from datetime import datetime
from typing import Any

from gofer.models.base import Model

Definition = str | dict[str, Any]  # an agent file's text, YAML or JSON, or its document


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


class Tag(Model):
    key: str | None = None
    value: str | None = None
    workflow_count: int | None = None  # in the organization's lists
    description: str | None = None  # of a key
    color: str | None = None  # of a value


class TagEvent(Model):
    event_type: str  # set or delete
    key: str | None
    value: str
    set_at: datetime
    set_by: str


class ImportedCurl(Model):
    block: dict[str, Any]
    warnings: list[str]


class Remark(Model):
    remark_id: str
    kind: str
    text: str
    run_id: str | None
    after: dict[str, Any] | None  # of an edit: the draft


class Conversation(Model):
    conversation_id: str
    agent_id: str | None
    status: str  # idle, working or needs_approval
    remarks: list[Remark]
