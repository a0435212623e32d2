"""What runs have learned."""

import builtins
from collections.abc import AsyncIterator
from typing import Any

from gofer.aio.transport import AsyncResource
from gofer.models.routines import Routine, Taught
from gofer.wire import segment


class AsyncRoutines(AsyncResource):
    async def list(self) -> builtins.list[Routine]:
        """Every version, newest first."""
        return await self._transport.every(Routine, "/routines")

    def iterate(self) -> AsyncIterator[Routine]:
        return self._transport.each(Routine, "/routines")

    async def versions(self, routine_id: str) -> builtins.list[Routine]:
        return await self._transport.every(Routine, f"/routines/{segment(routine_id)}/versions")

    async def document(self, routine_id: str) -> dict[str, Any]:
        """The portable form, which `import_document` takes."""
        return dict(await self._transport.request("GET", f"/routines/{segment(routine_id)}"))

    async def script(self, routine_id: str) -> str:
        """A standalone Playwright script in Python."""
        async with self._transport.stream(
            "GET", f"/routines/{segment(routine_id)}/script"
        ) as reply:
            return (await reply.aread()).decode()

    async def import_document(self, document: dict[str, Any], url: str | None = None) -> Routine:
        """`url` replaces the start page, to use the routine on another host."""
        params = {"url": url} if url else {}
        return Routine(
            **await self._transport.request("POST", "/routines", json=document, params=params)
        )

    async def steps(self, routine_id: str) -> builtins.list[str]:
        """In words."""
        return [*await self._transport.request("GET", f"/routines/{segment(routine_id)}/steps")]

    async def diff(self, routine_id: str, against: str = "") -> builtins.list[str]:
        """Unset, `against` is the active version or, for that itself, the one before."""
        path = f"/routines/{segment(routine_id)}/diff"
        reply = await self._transport.request("GET", path, params={"against": against})
        return [*reply["lines"]]

    async def approve(self, routine_id: str) -> Routine:
        return await self._change(routine_id, "approve")

    async def pin(self, routine_id: str, pinned: bool = True) -> Routine:
        return await self._change(routine_id, "pin" if pinned else "unpin")

    async def roll_back(self, routine_id: str) -> Routine:
        """To this version or, given the active one, to the one before."""
        return await self._change(routine_id, "rollback")

    async def start_teaching(self, session_id: str, goal: str) -> None:
        """Record what a person does in the session's live view, from the page that it is on."""
        path = f"/browser_sessions/{segment(session_id)}/teaching"
        await self._transport.request("POST", path, json={"goal": goal})

    async def discard_teaching(self, session_id: str) -> None:
        await self._transport.request("DELETE", f"/browser_sessions/{segment(session_id)}/teaching")

    async def save_teaching(self, session_id: str, evidence: str | None = None) -> Taught:
        """`evidence` is text that the page now shows, and that proves success."""
        path = f"/browser_sessions/{segment(session_id)}/teaching/save"
        return Taught(**await self._transport.request("POST", path, json={"evidence": evidence}))

    async def _change(self, routine_id: str, verb: str) -> Routine:
        return Routine(
            **await self._transport.request("POST", f"/routines/{segment(routine_id)}/{verb}")
        )

    async def delete(self, routine_id: str) -> None:
        await self._transport.request("DELETE", f"/routines/{segment(routine_id)}")
