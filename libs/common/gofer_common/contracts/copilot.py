"""What the api and the orchestrator share of a conversation with the Copilot."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, JsonValue
from temporalio.client import Client
from temporalio.common import WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError

from gofer_common.tables import Conversation
from gofer_common.temporal import TASK_QUEUE

WORKFLOW = "CopilotTurn"

# "approval" asks whether a test may run, and "approved" or a "user" remark follows it.
# "note" is for the model alone.
Kind = Literal[
    "user", "assistant", "edit", "test", "result", "approval", "approved", "error", "note"
]


class TestWith(BaseModel):
    api_key_id: str
    parameters: dict[str, JsonValue] = {}
    browser_session_id: str | None = None


@dataclass(frozen=True)
class TurnRef:
    org_id: str
    conversation_id: str
    turn: int


async def start_turn(client: Client, conversation: Conversation) -> None:
    """Starting a turn twice has no effect."""
    with suppress(WorkflowAlreadyStartedError):
        await client.start_workflow(
            WORKFLOW,
            TurnRef(conversation.org_id, conversation.id, conversation.turn),
            id=f"{conversation.org_id}/{conversation.id}/{conversation.turn}",
            task_queue=TASK_QUEUE,
            id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
        )
