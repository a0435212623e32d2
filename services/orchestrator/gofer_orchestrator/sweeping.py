"""Removes the sealed secrets that nothing can need any more."""

from datetime import datetime, timedelta

from sqlalchemy import Text, cast
from sqlalchemy.orm import aliased
from sqlmodel import col, exists, func, or_, select

from gofer_common import sealed
from gofer_common.contracts import vault
from gofer_common.platform import Platform
from gofer_common.tables import AgentRow, AgentVersion, BlockRun, Credential, Run

_SETTLING = timedelta(hours=1)  # a secret is sealed a moment before anything names it
_AFTER_DELETION = timedelta(days=30)  # its runs can be retried, and its exported file saved again


async def sweep(platform: Platform, present: datetime) -> None:
    agents = select(AgentRow.id).where(
        or_(
            col(AgentRow.deleted_at).is_(None), col(AgentRow.deleted_at) > present - _AFTER_DELETION
        )
    )
    repeatable = col(Run.agent_id).in_(agents) | col(Run.agent_id).is_(None)
    rerun = aliased(Run)
    may_be_rerun = (
        repeatable
        & exists().where(
            col(BlockRun.run_id) == Run.id,
            col(BlockRun.status) != "completed",
            ~col(BlockRun.superseded),
        )
        # A rerun that has started holds the same secrets, and is the one to go on from.
        & ~exists().where(col(rerun.rerun_of) == Run.id, col(rerun.started_at).is_not(None))
    )
    held = func.json_array_elements_text(Run.credential_ids).column_valued(joins_implicitly=True)
    # Such as a request's own headers, which a retry from the start sends again.
    in_its_spec = repeatable & (func.strpos(cast(Run.spec, Text), held) > 0)
    of_runs = (
        select(held)
        .select_from(Run)
        .where(
            or_(
                col(Run.finished_at).is_(None),
                col(Run.finished_at) > present - _SETTLING,
                may_be_rerun,
                in_its_spec,
            )
        )
    )
    of_agents = select(func.json_array_elements_text(AgentVersion.credential_ids)).where(
        col(AgentVersion.agent_id).in_(agents)
    )
    settled = select(Credential.id).where(
        Credential.kind == sealed.KIND, Credential.created_at < present - _SETTLING
    )
    unneeded = col(Credential.id).in_(settled.except_(of_runs, of_agents))
    for row in await platform.db.all(select(Credential).where(unneeded)):
        secret = vault.SecretRef(org_id=row.org_id, kind="credential", name=row.id)
        await platform.bus.call(vault.FORGET, secret)
        await platform.db.delete(row)
