"""The worker's own entries in the journal: that an action may send, and that it sent late."""

import asyncio
import time

from sqlmodel import col, update

from gofer_browser.actions.hand import ActionError
from gofer_common.contracts.browser import Outcome
from gofer_common.db import Database
from gofer_common.tables import JournalEntry

_LATE_S = 120


class Sends:
    def __init__(self, db: Database) -> None:
        self.late: set[str] = set()  # the fingerprints of actions that sent after they had ended
        self._db = db
        self._silent: tuple[str, str, float] | None = None
        self._crediting: asyncio.Task[object] | None = None

    async def arm(self, command_id: str, known: Outcome) -> None:
        """Until the journal says "started", a later try knows for sure that nothing was sent."""
        armed = await self._db.execute(
            update(JournalEntry)
            .where(col(JournalEntry.id) == command_id, col(JournalEntry.state) == "intended")
            .values(state="started", outcome=known.model_dump(include={"url", "fingerprint"}))
            .returning(col(JournalEntry.id))
        )
        if not armed.first():
            raise ActionError("it was called off")

    def stayed_silent(self, command_id: str, fingerprint: str) -> None:
        """A click has sent nothing yet. A timer or an animation may still send for it."""
        self._silent = (command_id, fingerprint, time.monotonic() + _LATE_S)

    def next_click(self) -> None:
        """What is sent from now on is its doing."""
        self._silent = None

    def on_write(self) -> None:
        silent, self._silent = self._silent, None
        if silent and time.monotonic() < silent[2]:
            self.late.add(silent[1])
            credit = update(JournalEntry).where(col(JournalEntry.id) == silent[0])
            self._crediting = asyncio.create_task(self._db.execute(credit.values(committed=True)))
