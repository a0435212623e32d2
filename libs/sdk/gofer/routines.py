"""What runs have learned."""

import builtins
from typing import Any

from gofer.models import Model, Routine
from gofer.transport import Transport, segment


class Taught(Model):
    routine: Routine
    credential_ids: list[str]  # made of the passwords that were typed
    steps: list[str]


class Routines:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def list(self) -> builtins.list[Routine]:
        """Every version, newest first."""
        return [Routine(**item) for item in self._transport.pages("/routines")]

    def document(self, routine_id: str) -> dict[str, Any]:
        """The portable form, which `import_document` takes."""
        return dict(self._transport.request("GET", f"/routines/{segment(routine_id)}"))

    def script(self, routine_id: str) -> str:
        """A standalone Playwright script in Python."""
        with self._transport.stream("GET", f"/routines/{segment(routine_id)}/script") as reply:
            return reply.read().decode()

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
        return [*self._transport.request("GET", path, params={"against": against})["lines"]]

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

    def save_teaching(self, session_id: str, evidence: str | None = None) -> Taught:
        """`evidence` is text that the page now shows, and that proves success."""
        path = f"/browser_sessions/{segment(session_id)}/teaching/save"
        return Taught(**self._transport.request("POST", path, json={"evidence": evidence}))

    def _change(self, routine_id: str, verb: str) -> Routine:
        return Routine(**self._transport.request("POST", f"/routines/{segment(routine_id)}/{verb}"))

    def delete(self, routine_id: str) -> None:
        self._transport.request("DELETE", f"/routines/{segment(routine_id)}")
