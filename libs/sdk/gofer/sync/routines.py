# Generated from gofer/aio/routines.py by `make sdk`. Do not edit.
"""What runs have learned."""

import builtins
from collections.abc import Iterator
from typing import Any

from gofer.models.routines import Routine, Taught
from gofer.sync.transport import Resource
from gofer.wire import segment


class Routines(Resource):
    def list(self) -> builtins.list[Routine]:
        """Every version, newest first."""
        return self._transport.every(Routine, "/routines")

    def iterate(self) -> Iterator[Routine]:
        return self._transport.each(Routine, "/routines")

    def versions(self, routine_id: str) -> builtins.list[Routine]:
        return self._transport.every(Routine, f"/routines/{segment(routine_id)}/versions")

    def document(self, routine_id: str) -> dict[str, Any]:
        """The portable form, which `import_document` takes."""
        return dict(self._transport.request("GET", f"/routines/{segment(routine_id)}"))

    def script(self, routine_id: str) -> str:
        """A standalone Playwright script in Python."""
        with self._transport.stream("GET", f"/routines/{segment(routine_id)}/script") as reply:
            return (reply.read()).decode()

    def import_document(self, document: dict[str, Any], url: str | None = None) -> Routine:
        """`url` replaces the start page, to use the routine on another host."""
        params = {"url": url} if url else {}
        return Routine(**self._transport.request("POST", "/routines", json=document, params=params))

    def steps(self, routine_id: str) -> builtins.list[str]:
        """In words."""
        return [*self._transport.request("GET", f"/routines/{segment(routine_id)}/steps")]

    def diff(self, routine_id: str, against: str = "") -> builtins.list[str]:
        """Unset, `against` is the active version or, for that itself, the one before."""
        path = f"/routines/{segment(routine_id)}/diff"
        reply = self._transport.request("GET", path, params={"against": against})
        return [*reply["lines"]]

    def approve(self, routine_id: str) -> Routine:
        return self._change(routine_id, "approve")

    def pin(self, routine_id: str, pinned: bool = True) -> Routine:
        return self._change(routine_id, "pin" if pinned else "unpin")

    def roll_back(self, routine_id: str) -> Routine:
        """To this version or, given the active one, to the one before."""
        return self._change(routine_id, "rollback")

    def start_teaching(self, session_id: str, goal: str) -> None:
        """Record what a person does in the session's live view, from the page that it is on."""
        path = f"/browser_sessions/{segment(session_id)}/teaching"
        self._transport.request("POST", path, json={"goal": goal})

    def discard_teaching(self, session_id: str) -> None:
        self._transport.request("DELETE", f"/browser_sessions/{segment(session_id)}/teaching")

    def save_teaching(self, session_id: str, evidence: str | None = None) -> Taught:
        """`evidence` is text that the page now shows, and that proves success."""
        path = f"/browser_sessions/{segment(session_id)}/teaching/save"
        return Taught(**self._transport.request("POST", path, json={"evidence": evidence}))

    def _change(self, routine_id: str, verb: str) -> Routine:
        return Routine(**self._transport.request("POST", f"/routines/{segment(routine_id)}/{verb}"))

    def delete(self, routine_id: str) -> None:
        self._transport.request("DELETE", f"/routines/{segment(routine_id)}")
