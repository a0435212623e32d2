"""Conversations with the Copilot."""

from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field

from gofer_common.tables.base import Owned, Prose


class Conversation(Owned, table=True):
    __tablename__ = "conversations"
    __table_args__ = (Index("conversations_by_agent", "org_id", "agent_id"),)

    agent_id: str | None = None
    status: str = "idle"  # "working" or "needs_approval"
    turn: int = 0  # raised by each message and each stop: work for an older one is dropped
    draft: dict[str, Any] | None = Field(default=None, sa_type=JSON)  # an Agent
    test_with: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)  # see `copilot.TestWith`


class Remark(Owned, table=True):
    """One entry of a conversation."""

    __tablename__ = "remarks"

    conversation_id: str = Field(foreign_key="conversations.id", ondelete="CASCADE", index=True)
    turn: int
    kind: str  # see `copilot.Kind`
    text: str = Field(sa_type=Prose)
    details: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)
