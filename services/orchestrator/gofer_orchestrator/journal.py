"""The action journal: each action's intent before it runs, and its outcome after."""

from sqlalchemy import bindparam, select
from sqlmodel import col

from gofer_common.contracts.browser import Outcome
from gofer_common.db import owned
from gofer_common.errors import SupersededError
from gofer_common.events import Event
from gofer_common.platform import Platform
from gofer_common.tables import BlockRun, JournalEntry, Run

_TABLE = JournalEntry.metadata.tables["journal"]
_NEW = {
    column.name: bindparam(f"new_{column.name}", type_=column.type) for column in _TABLE.columns
}
# The lock makes a new attempt wait for this insert, so that it then reads it.
_STILL_OURS = (
    select(*_NEW.values())
    .select_from(BlockRun)
    .join(Run, col(Run.id) == BlockRun.run_id)
    .where(col(BlockRun.id) == _NEW["block_run_id"], col(BlockRun.epoch) == _NEW["epoch"])
    .where(col(Run.cancel_requested_at).is_(None), col(Run.finished_at).is_(None))
    .with_for_update(read=True, of=BlockRun)
)
# Built once: building a statement takes longer than running it.
_INTEND = _TABLE.insert().from_select(list(_NEW), _STILL_OURS).returning(_TABLE.c.id)
# The worker may already have credited the action with a late request.
_CONCLUDE = (
    _TABLE.update()
    .where(_TABLE.c.id == bindparam("entry_id"))
    .values(committed=_TABLE.c.committed | bindparam("sent"))
)


class Journal:
    """Of one attempt at one block. An older attempt, or a canceled run, can intend nothing."""

    def __init__(self, platform: Platform, block_run: BlockRun) -> None:
        self.entries: list[JournalEntry] = []
        self.settled = 0  # what was sent up to this position is never sent again
        self._platform = platform
        self._block_run = block_run

    async def load(self) -> None:
        """Read what earlier attempts did."""
        query = owned(JournalEntry, self._block_run.org_id).where(
            JournalEntry.block_run_id == self._block_run.id
        )
        self.entries = list(await self._platform.db.all(query.order_by(col(JournalEntry.position))))
        self.settle()

    def settle(self) -> None:
        self.settled = len(self.entries)

    async def intend(
        self,
        kind: str,
        summary: str,
        *,
        step: int = 0,
        reasoning: str = "",
        may_commit: bool = False,
        repeatable: bool = False,
        replayed: bool = False,
        started: bool = False,
    ) -> JournalEntry:
        block_run, position = self._block_run, len(self.entries) + 1
        entry = JournalEntry(
            id=entry_id(block_run.id, position),
            org_id=block_run.org_id,
            run_id=block_run.run_id,
            block_run_id=block_run.id,
            epoch=block_run.epoch,
            position=position,
            step=step,
            kind=kind,
            summary=summary,
            reasoning=reasoning,
            may_commit=may_commit,
            repeatable=repeatable,
            replayed=replayed,
            state="started" if started else "intended",
        )
        values = {f"new_{name}": value for name, value in entry.model_dump().items()}
        if not (await self._platform.db.execute(_INTEND, values)).first():
            raise SupersededError("The run was canceled, or a newer attempt has taken over.")
        self.entries.append(entry)
        return entry

    async def conclude(
        self, entry: JournalEntry, outcome: Outcome, *, committed: bool = False
    ) -> None:
        unknown = outcome.category == "unknown" and entry.may_commit
        entry.state = "unknown" if unknown else "failed" if outcome.error else "done"
        entry.committed = committed and not unknown
        entry.outcome = outcome.model_dump(mode="json", exclude_defaults=True)
        changes = entry.model_dump(include={"state", "outcome", "summary"})
        await self._platform.db.execute(
            _CONCLUDE, {"entry_id": entry.id, "sent": entry.committed, **changes}
        )
        event = Event(
            type="action",
            run_id=entry.run_id,
            text=entry.summary,
            status=entry.state,
            action_id=entry.id,
            replayed=entry.replayed,
            error=outcome.error,
        )
        await self._platform.announce(entry.org_id, event)

    @property
    def commits(self) -> list[JournalEntry]:
        return [entry for entry in self.entries if entry.committed]


def entry_id(block_run_id: str, position: int) -> str:
    return f"act_{block_run_id.partition('_')[2]}{position:05}"


def outcome_of(entry: JournalEntry) -> Outcome:
    return Outcome.model_validate(entry.outcome or {})
