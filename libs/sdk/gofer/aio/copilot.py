"""Conversations with the Copilot, which edits a draft of an agent."""

import builtins
from collections.abc import Mapping
from typing import Any

from gofer.aio.transport import AsyncResource
from gofer.models.agents import Conversation, Definition
from gofer.wire import agent_file, segment

_PATH = "/copilot/conversations"


class AsyncCopilot(AsyncResource):
    async def start(self, agent_id: str | None = None) -> Conversation:
        body = {"agent_id": agent_id}
        return Conversation(**await self._transport.request("POST", _PATH, json=body))

    async def list(self, agent_id: str = "") -> builtins.list[Conversation]:
        """Newest first, without their remarks."""
        return await self._transport.every(Conversation, _PATH, agent_id=agent_id)

    async def get(self, conversation_id: str, after: str = "") -> Conversation:
        """With `after`, only the remarks since that one."""
        return await self._ask("GET", conversation_id, params={"after": after})

    async def say(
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
        return await self._ask("POST", conversation_id, "/messages", json=body)

    async def approve(self, conversation_id: str) -> Conversation:
        """Let the test that it has asked about run, once."""
        return await self._ask("POST", conversation_id, "/approve")

    async def stop(self, conversation_id: str) -> Conversation:
        return await self._ask("POST", conversation_id, "/stop")

    async def attach(self, conversation_id: str, agent_id: str) -> Conversation:
        """To the agent that its draft was saved as."""
        return await self._ask("PATCH", conversation_id, json={"agent_id": agent_id})

    async def _ask(
        self, method: str, conversation_id: str, then: str = "", **options: Any
    ) -> Conversation:
        path = f"{_PATH}/{segment(conversation_id)}{then}"
        return Conversation(**await self._transport.request(method, path, **options))
