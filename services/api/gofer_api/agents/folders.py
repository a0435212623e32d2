"""Folders of agents."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field, StringConstraints
from sqlalchemy import func, select
from sqlmodel import col, delete, update
from sqlmodel.ext.asyncio.session import AsyncSession

from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_api.wire import Body, LongPage, holding
from gofer_common.db import Database, owned
from gofer_common.errors import NotFoundError
from gofer_common.ids import new_id
from gofer_common.tables import AgentRow, Folder, now

Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=255)]

router = APIRouter(prefix="/folders")


class FolderChange(Body):
    title: Title | None = None
    description: str | None = Field(None, max_length=10_000)


class NewFolder(FolderChange):
    title: Title


class FolderView(BaseModel):
    folder_id: str
    organization_id: str
    title: str
    description: str | None
    workflow_count: int
    created_at: datetime
    modified_at: datetime


class Deleted(BaseModel):
    status: str = "deleted"
    folder_id: str
    deleted_workflow_count: int


async def _own_folder(folder_id: str, caller: Caller, platform: AppPlatform) -> Folder:
    return await platform.db.get(Folder, caller.org_id, folder_id, "folder")


OwnFolder = Annotated[Folder, Depends(_own_folder)]


@router.post("")
async def create_folder(body: NewFolder, caller: Caller, platform: AppPlatform) -> FolderView:
    folder = Folder(id=new_id("fld"), org_id=caller.org_id, **body.model_dump())
    await platform.db.add(folder)
    return await get_folder(folder, platform)


@router.get("")
async def list_folders(
    caller: Caller, platform: AppPlatform, page: LongPage, search: str = ""
) -> list[FolderView]:
    """Newest first. `search` is part of a title or description."""
    query = owned(Folder, caller.org_id).order_by(col(Folder.id).desc())
    query = query.where(holding(search, Folder.title, Folder.description))
    return await _views(platform.db, caller.org_id, await platform.db.all(page.of(query)))


@router.get("/{folder_id}")
async def get_folder(folder: OwnFolder, platform: AppPlatform) -> FolderView:
    return (await _views(platform.db, folder.org_id, [folder]))[0]


@router.put("/{folder_id}")
async def update_folder(folder: OwnFolder, body: FolderChange, platform: AppPlatform) -> FolderView:
    """What is left out stays."""
    changes = body.model_dump(exclude_none=True) | {"modified_at": now()}
    await platform.db.update(folder, **changes)
    return await get_folder(folder.sqlmodel_update(changes), platform)


@router.delete("/{folder_id}")
async def delete_folder(
    folder: OwnFolder, platform: AppPlatform, delete_workflows: bool = False
) -> Deleted:
    """Its agents stay, in no folder, unless `delete_workflows` is set."""
    count = 0
    async with platform.db.transaction() as session:
        if delete_workflows:
            inside = col(AgentRow.folder_id) == folder.id, col(AgentRow.deleted_at).is_(None)
            deleted = await session.exec(update(AgentRow).where(*inside).values(deleted_at=now()))
            count = deleted.rowcount
        await session.exec(delete(Folder).where(col(Folder.id) == folder.id))
    return Deleted(folder_id=folder.id, deleted_workflow_count=count)


async def hold(session: AsyncSession, org_id: str, folder_id: str) -> str:
    """Raises unless the folder exists, and keeps it from being deleted during the transaction."""
    query = owned(Folder, org_id).where(Folder.id == folder_id)
    if not (await session.exec(query.with_for_update(read=True, key_share=True))).first():
        raise NotFoundError(f"There is no folder {folder_id[:100]}.")
    return folder_id


async def _views(db: Database, org_id: str, folders: Sequence[Folder]) -> list[FolderView]:
    counted = await db.execute(
        select(col(AgentRow.folder_id), func.count().label("agents"))
        .where(col(AgentRow.org_id) == org_id, col(AgentRow.deleted_at).is_(None))
        .group_by(col(AgentRow.folder_id))
    )
    counts = {row.folder_id: row.agents for row in counted}
    return [
        FolderView(
            folder_id=folder.id,
            organization_id=org_id,
            workflow_count=counts.get(folder.id, 0),
            **folder.model_dump(),
        )
        for folder in folders
    ]
