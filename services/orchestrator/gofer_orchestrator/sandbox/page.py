"""A Code block's `page`: each call is journalled, and run in the block's own session."""

import json
from itertools import groupby

from gofer_common.contracts.actions import Call, PageCall
from gofer_common.contracts.browser import Outcome
from gofer_common.tables import JournalEntry
from gofer_orchestrator import files, sessions
from gofer_orchestrator.browser import Browser
from gofer_orchestrator.context import Context
from gofer_orchestrator.engine.executor import execute
from gofer_orchestrator.journal import outcome_of
from gofer_orchestrator.sandbox.host import CodeError

MAX_CALLS = 10_000
_MAX_CHAIN = 20
_TYPED = ("fill", "type", "press_sequentially", "insert_text")


class Page:
    """Code can't resume in the middle. After a crash it starts again, and its calls up to the last
    one that sent something are answered from the journal instead of being made again.
    """

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._recorded = _through_last_commits(ctx.journal.entries)
        self._calls = 0

    async def call(self, chain: list[Call]) -> Outcome:
        self._calls += 1
        if self._calls > MAX_CALLS or len(chain) > _MAX_CHAIN:
            raise CodeError(
                f"The limits are {MAX_CALLS:,} page calls, each {_MAX_CHAIN} links long."
            )
        action = PageCall(chain=chain)
        if self._calls <= len(self._recorded):
            return self._recall(action, self._recorded[self._calls - 1])
        session = self._ctx.session or await self._open(needs_page=chain[-1].name != "goto")
        entry = await execute(self._ctx.journal, session, action, "", summary=_summary(chain))
        return outcome_of(entry)

    def _recall(self, action: PageCall, entry: JournalEntry) -> Outcome:
        outcome = outcome_of(entry)
        if outcome.fingerprint != action.fingerprint:
            raise CodeError(
                f"The code was interrupted after it had sent something. Run again, it calls "
                f"{_summary(action.chain)} where it called {entry.summary}, so it was stopped "
                "rather than risk sending that twice."
            )
        return outcome

    async def _open(self, needs_page: bool) -> Browser:
        ctx = self._ctx
        if ctx.journal.entries:  # the open page is further on than the code now is
            await sessions.close_lane(ctx.platform, ctx.run.org_id, ctx.lane)
        uploads = [await files.resolve(ctx, each) for each in ctx.variables.file_inputs().values()]
        return await ctx.browser(
            needs_page and ctx.has_page, file_ids=[each.id for each in uploads]
        )


def _through_last_commits(entries: list[JournalEntry]) -> list[JournalEntry]:
    """What a try did after its last commit was done again by the next."""
    kept: list[JournalEntry] = []
    for _, group in groupby(entries, lambda entry: entry.epoch):
        of_try = list(group)
        kept += of_try[: max((n for n, e in enumerate(of_try, 1) if e.committed), default=0)]
    return kept


def _summary(chain: list[Call]) -> str:
    def link(call: Call) -> str:
        if call.args is None:
            return call.name
        # What is typed may be a password.
        args = call.args[:-1] if call.name in _TYPED else call.args
        shown = [json.dumps(arg, ensure_ascii=False)[:80] for arg in args]
        named = (
            [f"name={json.dumps(call.keywords['name'])[:80]}"] if "name" in call.keywords else []
        )
        return f"{call.name}({', '.join([*shown, *named, *(['…'] * (call.name in _TYPED))])})"

    return ".".join(["page", *map(link, chain)])
