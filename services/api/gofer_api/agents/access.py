"""The agent that a route's path names."""

from typing import Annotated

from fastapi import Depends
from sqlmodel import col
from sqlmodel.ext.asyncio.session import AsyncSession
from sqlmodel.sql.expression import SelectOfScalar

from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_common.db import owned
from gofer_common.errors import InvalidError, NotFoundError
from gofer_common.tables import AgentRow


def living(org_id: str) -> SelectOfScalar[AgentRow]:
    return owned(AgentRow, org_id).where(col(AgentRow.deleted_at).is_(None))


async def locked(session: AsyncSession, agent: AgentRow) -> AgentRow:
    """The row as it is now, which nobody else can change until the transaction ends."""
    query = living(agent.org_id).where(AgentRow.id == agent.id).with_for_update()
    return _found((await session.exec(query)).first(), agent.id)


async def _own_agent(agent_id: str, caller: Caller, platform: AppPlatform) -> AgentRow:
    query = living(caller.org_id).where(AgentRow.id == agent_id)
    return _found(await platform.db.first(query), agent_id)


def _found(row: AgentRow | None, agent_id: str) -> AgentRow:
    if row is None:
        raise NotFoundError(f"There is no agent {agent_id}.")
    return row


async def _no_template(_: Caller, template: bool = False) -> None:
    if template:
        raise InvalidError("Gofer does not support template=true: it has no shared templates.")


OwnAgent = Annotated[AgentRow, Depends(_own_agent)]
NO_TEMPLATE = [Depends(_no_template)]
