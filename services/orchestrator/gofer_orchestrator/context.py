"""What a running block works with."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sqlmodel import col, update
from temporalio.client import Client

from gofer_common import links, packing
from gofer_common.contracts import browser
from gofer_common.contracts.agent import AgentDefinition, RunSpec
from gofer_common.downloads import DOWNLOADS, downloads_of
from gofer_common.errors import BrowserError, InvalidError, SupersededError
from gofer_common.events import Event
from gofer_common.platform import Platform
from gofer_common.tables import Artifact, BlockRun, Run
from gofer_orchestrator import kept_sessions, offered_secrets, outputs, sessions
from gofer_orchestrator.browser import Browser
from gofer_orchestrator.journal import Journal, outcome_of
from gofer_orchestrator.model import Model
from gofer_orchestrator.recent import Recent
from gofer_orchestrator.sandbox.jail import Jails
from gofer_orchestrator.variables import Variables

if TYPE_CHECKING:
    from gofer_orchestrator.program import Placed, Program


@dataclass
class Context:
    platform: Platform
    temporal: Client
    recent: Recent
    jails: Jails
    run: Run  # as it was accepted: its status and times may be out of date
    spec: RunSpec
    program: "Program"
    row: BlockRun
    journal: Journal
    lane: str  # whose browser this block uses
    checkpoint: str | None  # the browser's state after the last block that used it
    passes: int = 0  # of a loop: the iterations that are over
    broken: str | None = None  # of a loop: the block run whose failure ended it
    session: Browser | None = field(default=None, init=False)  # once this block has asked for it
    restored: bool = field(default=False, init=False)  # the session is a new one

    @property
    def definition(self) -> AgentDefinition:
        return self.spec.agent.workflow_definition

    @property
    def placed(self) -> "Placed":
        return self.program.blocks[self.row.label]

    @cached_property
    def variables(self) -> Variables:
        return Variables(self)

    @cached_property
    def model(self) -> Model:
        route = self.placed.block.model.model_name or self.spec.agent.model.model_name
        return Model(self.platform, self.run.org_id, self.run.id, route)

    @property
    def has_page(self) -> bool:
        return bool(
            self.checkpoint or self.run.borrowed_lane or self.run.browser_key or self.spec.tab
        )

    async def browser(self, needs_page: bool = True, **begin: Any) -> Browser:
        """The lane's session, or a new one with its state restored. `begin` is for Begin."""
        if self.session:
            return self.session
        if needs_page and not self.has_page:
            raise InvalidError("No page is open. Give this block a url, or open one before it.")
        offer = await offered_secrets.of_block(self)
        begin |= {
            "codes": offer.codes,
            "passkeys": offer.passkeys,
            "logins": dict(self.variables.logins),
        }
        begin |= {"run_id": self.run.id, "block_run_id": self.row.id}
        session = await sessions.find(
            self.platform, self.run.org_id, self.lane, self.row.epoch, begin
        )
        if session is None:
            session = await sessions.open_new(
                self.platform, self.run, self.spec, self.lane, self.row.epoch
            )
            await session.begin(begin)
        if session.is_unused:  # also one whose opener was cut short before it restored the state
            self.restored = True
            await self._restore(session, needs_page)
        self.session = session
        return session

    async def _restore(self, session: Browser, needs_page: bool) -> None:
        own = [outcome_of(entry).checkpoint for entry in reversed(self.journal.commits)]
        with_page = needs_page or bool(own)
        start = self.checkpoint
        if not start and not self.lane.endswith(self.run.id):
            start = await kept_sessions.copy_state(self.platform, self.run, self.row.id)
        for key in filter(None, [*own, start]):
            restored = await session.call(browser.RESTORE, key=key, with_page=with_page)
            # After its own commits, the block knows from its journal where it stands.
            if restored.mismatch and needs_page and not self.journal.commits:
                await session.close()
                raise BrowserError(
                    "The page that this block goes on from could not be restored in a new browser: "
                    f"{restored.mismatch}."
                )
            if restored.found:
                session.start_url = restored.url
                return

    async def session_id(self) -> str | None:
        found = await sessions.of_lane(self.platform, self.run.org_id, self.lane)
        return found[0].id if found else None

    async def remember(self, compute: Callable[[], Awaitable[Any]]) -> Any:
        """A value that is computed once for this block run, however often the block is run."""
        if self.row.memo is None:
            self.row.memo = await self.pack(await compute())
            mine = col(BlockRun.id) == self.row.id, col(BlockRun.epoch) == self.row.epoch
            saved = await self.platform.db.execute(
                update(BlockRun).where(*mine).values(memo=self.row.memo).returning(col(BlockRun.id))
            )
            if not saved.first():
                raise SupersededError("A newer attempt has taken over.")
        return await self.unpack(self.row.memo)

    async def memo_of(self, label: str, path: str) -> Any:
        """What another block remembered: a loop's items."""

        async def load() -> packing.Packed:
            query = outputs.rows(self.run.org_id, self.run.id)
            row = await self.platform.db.first(
                query.where(BlockRun.label == label, BlockRun.path == path)
            )
            assert row and row.memo
            return row.memo

        key = ("memo", self.run.id, self.run.attempt, label, path)
        return await self.unpack(await self.recent.get(key, load))

    async def pack(self, value: Any) -> packing.Packed:
        return await packing.pack(self.platform.store, self.run.org_id, self.run.id, value)

    async def unpack(self, packed: packing.Packed | None) -> Any:
        """The result is shared with other blocks: don't change it."""
        if packed is None or "key" not in packed:
            return await packing.unpack(self.platform.store, packed)
        return await self.recent.get(
            packed["key"], lambda: packing.unpack(self.platform.store, packed), packed["size"]
        )

    async def system_prompt(self) -> str | None:
        prompt = self.definition.workflow_system_prompt
        ignored = self.placed.block.ignore_workflow_system_prompt
        return await self.variables.render(prompt) if prompt and not ignored else None

    async def error_codes(self) -> dict[str, str]:
        codes = self.definition.error_code_mapping | self.placed.block.error_code_mapping
        return {code: await self.variables.render(text) for code, text in codes.items()}

    async def downloads(self) -> list[dict[str, Any]]:
        """The files that this block's actions saved."""
        names = [name for entry in self.journal.entries for name in outcome_of(entry).downloads]
        actions = [entry.id for entry in self.journal.entries]
        query = downloads_of(self.run.org_id, self.run.id).where(
            # By name, for a file that an earlier block had saved; by action, for a late one.
            col(Artifact.filename).in_(names) | col(Artifact.action_id).in_(actions),
        )
        return [self.describe(artifact) for artifact in await self.platform.db.all(query)]

    def describe(self, artifact: Artifact) -> dict[str, Any]:
        """A file, as outputs show it."""
        return {
            "url": links.artifact_url(self.platform.settings, artifact),
            "filename": artifact.filename,
            "file_path": DOWNLOADS + artifact.filename,
            "checksum": artifact.sha256,
            "file_size": artifact.size,
        }

    async def tell(self, text: str, thought: bool = False) -> None:
        event = Event(type="thought" if thought else "notice", run_id=self.run.id, text=text)
        await self.platform.announce(self.run.org_id, event)
