"""Replies to pure calls, kept for a day, each for one organization."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from datetime import timedelta

from sqlalchemy import delete
from sqlalchemy.dialects.postgresql import insert
from sqlmodel import col

from gofer_common.contracts.llm import Prompt
from gofer_common.db import Database, owned
from gofer_common.tables import Artifact, CachedReply, now
from gofer_llm.calls import Answer
from gofer_llm.routes import Target

KEEP = timedelta(days=1)


def entry_id(prompt: Prompt, targets: Sequence[Target], pictures: Mapping[str, Artifact]) -> str:
    parts = [(p.role, p.text, p.image_id and pictures[p.image_id].sha256) for p in prompt.parts]
    models = [(target.model, target.base_url) for target in targets]
    content = json.dumps([prompt.org_id, models, prompt.json_object, parts])
    return hashlib.sha256(content.encode()).hexdigest()


async def recall(db: Database, org_id: str, entry: str) -> Answer | None:
    query = owned(CachedReply, org_id).where(CachedReply.id == entry)
    row = await db.first(query.where(CachedReply.created_at > now() - KEEP))
    return Answer(row.content, row.model, cost_usd=0, from_cache=True) if row else None


async def remember(db: Database, org_id: str, entry: str, answer: Answer) -> None:
    """Keeps only a whole reply: not one that is empty, cut off or filtered."""
    if answer.finish_reason != "stop" or not answer.text.strip():
        return
    row = CachedReply(id=entry, org_id=org_id, model=answer.model, content=answer.text).model_dump()
    await db.execute(insert(CachedReply).values(row).on_conflict_do_update(None, ["id"], set_=row))


async def purge(db: Database) -> None:
    await db.execute(delete(CachedReply).where(col(CachedReply.created_at) <= now() - KEEP))
