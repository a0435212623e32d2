"""What runs have learned."""

from typing import Any

from gofer.models import Routine
from gofer.transport import Transport, segment


class Routines:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def list(self) -> list[Routine]:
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

    def approve(self, routine_id: str) -> Routine:
        path = f"/routines/{segment(routine_id)}/approve"
        return Routine(**self._transport.request("POST", path))

    def delete(self, routine_id: str) -> None:
        self._transport.request("DELETE", f"/routines/{segment(routine_id)}")
