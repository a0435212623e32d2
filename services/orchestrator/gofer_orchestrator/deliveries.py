"""`only_new`: which files earlier runs of an agent have delivered. In doubt, a file is new."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from sqlalchemy.dialects.postgresql import insert
from sqlmodel import col

from gofer_common import packing
from gofer_common.contracts.agent import CredentialParameter, InputParameter
from gofer_common.db import owned
from gofer_common.page_text import values
from gofer_common.platform import Platform
from gofer_common.tables import BlockRun, Delivery, JournalEntry, Run
from gofer_orchestrator import outputs
from gofer_orchestrator.context import Context

# They hand files over without a commit in the journal, since repeating them is harmless.
_UPLOADS = ("file_upload", "upload_to_s3")


async def default_account(ctx: Context) -> list[Any]:
    """All that could tell two accounts apart: credentials, plain inputs, and the loops' items."""
    account: list[Any] = []
    for parameter in ctx.definition.parameters:
        if isinstance(parameter, CredentialParameter):
            account.append(parameter.credential_id)
        elif isinstance(parameter, InputParameter):
            given = ctx.spec.inputs.get(parameter.key)
            plain = parameter.workflow_parameter_type in ("string", "integer", "credential_id")
            if plain and values.shape(str(given)) != "date":
                account.append(given)
    indexes = outputs.indexes_of(ctx.row.path)
    for depth, label in enumerate(ctx.placed.loops):
        if ctx.program.blocks[label].block.block_type == "for_loop":
            items = await ctx.memo_of(label, outputs.path_of(indexes[:depth]))
            account.append(items[indexes[depth]])
    return account


def key_of(ctx: Context, account: Any, document: str) -> str:
    parts = [ctx.run.org_id, ctx.run.agent_id, ctx.row.label, account, document]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


async def delivered(ctx: Context, keys: list[str]) -> set[str]:
    query = owned(Delivery, ctx.run.org_id).where(col(Delivery.id).in_(keys))
    return {row.id for row in await ctx.platform.db.all(query)}


async def record(platform: Platform, run: Run, successors: dict[str, str | None], ok: bool) -> None:
    """As a run ends: remember each new file that has arrived. `ok`: the run completed."""
    rows = await platform.db.all(outputs.rows(run.org_id, run.id))
    sent = await platform.db.all(
        owned(JournalEntry, run.org_id).where(JournalEntry.run_id == run.id, JournalEntry.committed)
    )
    record = _Record(rows, successors, {entry.block_run_id for entry in sent})
    for row in rows:
        if row.block_type == "file_download" and row.memo and record.has_arrived(row, ok):
            for key in (await packing.unpack(platform.store, row.memo))["new"]:
                delivery = Delivery(id=key, org_id=run.org_id, agent_id=run.agent_id or "")
                await platform.db.execute(
                    insert(Delivery).values(delivery.model_dump()).on_conflict_do_nothing()
                )


class _Record:
    def __init__(
        self, rows: Sequence[BlockRun], successors: dict[str, str | None], senders: set[str]
    ) -> None:
        self._by_place = {(row.label, row.path): row for row in rows}
        self._by_loop: dict[tuple[str | None, str], list[BlockRun]] = {}
        for row in rows:
            self._by_loop.setdefault((row.loop_label, _outer(row.path)), []).append(row)
        self._successors = successors
        self._senders = senders

    def has_arrived(self, download: BlockRun, run_completed: bool) -> bool:
        """All later blocks of its item succeeded and one sent something; else the next level's."""
        if download.status != "completed":
            return False
        handed_over = "uploaded_uris" in ((download.output or {}).get("value") or {})
        row: BlockRun | None = download
        while row:
            later = self._after(row)
            if later is None:
                return False
            if handed_over or any(r.id in self._senders or r.block_type in _UPLOADS for r in later):
                return True
            row = self._by_place.get((row.loop_label or "", _outer(row.path)))
        return run_completed

    def _after(self, row: BlockRun) -> list[BlockRun] | None:
        """The rest of its body, with what those blocks hold. None unless all of it completed."""
        later: list[BlockRun] = []
        while label := (row.result or {}).get("branch") or self._successors[row.label]:
            if (label, row.path) not in self._by_place:
                return None
            row = self._by_place[label, row.path]
            later.append(row)
        for each in later:  # grows, as each loop's rows are added
            later += self._by_loop.get((each.label, each.path), [])
        return later if all(each.status == "completed" for each in later) else None


def _outer(path: str) -> str:
    return outputs.path_of(outputs.indexes_of(path)[:-1])
