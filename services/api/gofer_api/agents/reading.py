"""Reading and listing agents."""

import asyncio
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query
from sqlalchemy import ColumnElement, cast, func, tuple_
from sqlalchemy.dialects.postgresql import JSONB, JSONPATH
from sqlmodel import and_, col, false, select

from gofer_api import tag_store
from gofer_api.agents import shapes
from gofer_api.agents.access import NO_TEMPLATE, OwnAgent, living
from gofer_api.agents.shapes import AgentView
from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_api.wire import Page, holding
from gofer_common.db import owned
from gofer_common.errors import NotFoundError
from gofer_common.tables import AgentRow, AgentVersion, Folder

Status = Literal["published", "draft", "auto_generated", "importing", "import_failed"]

router = APIRouter(dependencies=NO_TEMPLATE)


async def _version(
    agent: OwnAgent,
    platform: AppPlatform,
    version: Annotated[int | None, Query(ge=1, lt=2**31, description="Unset, the latest.")] = None,
) -> AgentVersion:
    query = owned(AgentVersion, agent.org_id).where(
        AgentVersion.agent_id == agent.id, AgentVersion.version == (version or agent.version)
    )
    if found := await platform.db.first(query):
        return found
    raise NotFoundError(f"Agent {agent.id} has no version {version}; its last is {agent.version}.")


Version = Annotated[AgentVersion, Depends(_version)]


@router.get("")
async def list_agents(
    caller: Caller,
    platform: AppPlatform,
    page: Page,
    search_key: Annotated[
        str, Query(description="Part of a title, id, folder's title or parameter.")
    ] = "",
    title: Annotated[str, Query(description="Part of a title.")] = "",
    folder_id: str = "",
    status: Annotated[list[Status] | None, Query()] = None,
    tags: Annotated[list[str] | None, Query(description="`label`, `key:value`, `key:*`")] = None,
    only_workflows: bool = False,
    only_saved_tasks: bool = False,
    only_templates: bool = False,
) -> list[AgentView]:
    """The latest version of each, newest agent first."""
    body = col(AgentVersion.body)
    latest = and_(AgentVersion.agent_id == AgentRow.id, AgentVersion.version == AgentRow.version)
    query = (
        living(caller.org_id).join(AgentVersion, latest).where(*tag_store.conditions(tags or []))
    )
    if search_key:
        folder = select(Folder.title).where(Folder.id == AgentRow.folder_id).scalar_subquery()
        searched = (AgentVersion.title, AgentRow.id, folder, _parameter_texts())
        query = query.where(holding(search_key, *searched))
    else:
        query = query.where(holding(title, AgentVersion.title))
    if folder_id:
        query = query.where(AgentRow.folder_id == folder_id)
    if status:
        query = query.where(body["status"].as_string().in_(status))
    if only_workflows:
        query = query.where(~body["is_saved_task"].as_boolean())
    if only_saved_tasks:
        query = query.where(body["is_saved_task"].as_boolean())
    if only_templates:
        query = query.where(false())
    rows = await platform.db.all(page.of(query.order_by(col(AgentRow.id).desc())))
    wanted = tuple_(col(AgentVersion.agent_id), col(AgentVersion.version)).in_(
        [(row.id, row.version) for row in rows]
    )
    found = await platform.db.all(owned(AgentVersion, caller.org_id).where(wanted))
    versions = {version.agent_id: version for version in found}
    return await asyncio.to_thread(lambda: [shapes.read(row, versions[row.id]) for row in rows])


@router.get("/{agent_id}")
async def get_agent(agent: OwnAgent, version: Version) -> AgentView:
    """In the shape that Skyvern's SDK reads. To edit an agent, start from its `/definition`."""
    return shapes.read(agent, version)


@router.get("/{agent_id}/definition")
async def get_definition(agent: OwnAgent, version: Version) -> dict[str, Any]:
    """The agent as a file, which saves unchanged. Its secrets are placeholders."""
    return shapes.written(agent, version)


@router.get("/{agent_id}/versions")
async def list_versions(agent: OwnAgent, platform: AppPlatform) -> list[AgentView]:
    """Every version, newest first."""
    query = owned(AgentVersion, agent.org_id).where(AgentVersion.agent_id == agent.id)
    versions = await platform.db.all(query.order_by(col(AgentVersion.version).desc()))
    return await asyncio.to_thread(lambda: [shapes.read(agent, version) for version in versions])


def _parameter_texts() -> ColumnElement[str]:
    """Their keys, descriptions and defaults, without the names of those fields."""
    path = "$.workflow_definition.parameters[*]"
    found = (
        func.jsonb_path_query_array(
            cast(AgentVersion.body, JSONB), cast(f'{path}.{field} ? (@.type() != "null")', JSONPATH)
        )
        for field in ("key", "description", "default_value")
    )
    return func.concat(*found)
