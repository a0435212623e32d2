# Generated from gofer/aio/copilot.py by `make sdk`. Do not edit.
"""Conversations with the Copilot, which edits a draft of an agent."""

import builtins
from collections.abc import Mapping
from typing import Any

from gofer.models.agents import Conversation, Definition
from gofer.sync.transport import Resource
from gofer.wire import agent_file, segment

_PATH = "/copilot/conversations"


class Copilot(Resource):
    def start(self, agent_id: str | None = None) -> Conversation:
        body = {"agent_id": agent_id}
        return Conversation(**self._transport.request("POST", _PATH, json=body))

    def list(self, agent_id: str = "") -> builtins.list[Conversation]:
        """Newest first, without their remarks."""
        return self._transport.every(Conversation, _PATH, agent_id=agent_id)

    def get(self, conversation_id: str, after: str = "") -> Conversation:
        """With `after`, only the remarks since that one."""
        return self._ask("GET", conversation_id, params={"after": after})

    def say(
        self,
        conversation_id: str,
        text: str,
        *,
        draft: Definition | None = None,
        inputs: Mapping[str, Any] | None = None,
        browser_session_id: str | None = None,
    ) -> Conversation:
        """Returns at once. The Copilot has answered when the status is no longer "working"."""
        body = {
            "text": text,
            "draft": agent_file(draft) if draft else None,
            "parameters": inputs,
            "browser_session_id": browser_session_id,
        }
        return self._ask("POST", conversation_id, "/messages", json=body)

    def approve(self, conversation_id: str) -> Conversation:
        """Let the test that it has asked about run, once."""
        return self._ask("POST", conversation_id, "/approve")

    def stop(self, conversation_id: str) -> Conversation:
        return self._ask("POST", conversation_id, "/stop")

    def attach(self, conversation_id: str, agent_id: str) -> Conversation:
        """To the agent that its draft was saved as."""
        return self._ask("PATCH", conversation_id, json={"agent_id": agent_id})

    def _ask(
        self, method: str, conversation_id: str, then: str = "", **options: Any
    ) -> Conversation:
        path = f"{_PATH}/{segment(conversation_id)}{then}"
        return Conversation(**self._transport.request(method, path, **options))
