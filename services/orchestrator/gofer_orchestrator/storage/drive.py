"""A folder in Google Drive."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from sqlalchemy import func
from sqlmodel import select

from gofer_common.db import Database
from gofer_common.errors import InvalidError
from gofer_common.places import origin
from gofer_common.store import Store
from gofer_common.tables import Artifact
from gofer_orchestrator.context import Context
from gofer_orchestrator.google import api
from gofer_orchestrator.http_calls.services import ServiceError, json_object, patiently
from gofer_orchestrator.storage.delivery import Holding

_FOLDER = "application/vnd.google-apps.folder"
_ANY_DRIVE = {"supportsAllDrives": "true"}


@dataclass
class Folder:
    google: api.Google
    store: Store
    id: str
    _ids: dict[str, str] = field(default_factory=dict)  # of the files, by name

    def uri(self, name: str) -> str:
        return f"https://drive.google.com/file/d/{self._ids[name]}/view"

    async def enter(self, name: str) -> None:
        if found := await self._named(name, f"mimeType = '{_FOLDER}'"):
            self.id = found[0]["id"]
            return
        folder = {"name": name, "mimeType": _FOLDER, "parents": [self.id]}
        made = await self.google.send("POST", "/drive/v3/files", params=_ANY_DRIVE, json=folder)
        self.id = (await json_object(made))["id"]

    async def holds(self, name: str, file: Artifact) -> Holding:
        found = await self._named(name, f"mimeType != '{_FOLDER}'")
        same = [each for each in found if each.get("sha256Checksum") == file.sha256]
        if found:
            self._ids[name] = (same or found)[0]["id"]
        return "same" if same else "other" if found else "nothing"

    async def put(self, name: str, file: Artifact, replace: bool) -> bool:
        method, path, about = "POST", "", {"name": name, "parents": [self.id]}
        if replace and name in self._ids:
            method, path, about = "PATCH", f"/{self._ids[name]}", {}
        opened = await self.google.send(
            method,
            f"/upload/drive/v3/files{path}",
            params={"uploadType": "resumable", **_ANY_DRIVE},
            json=about,
            headers={"X-Upload-Content-Type": file.content_type},
        )
        session = opened.headers.get("location", "")
        if origin(session) != origin(self.google.url):
            raise ServiceError("Google Drive named no address of its own for the upload.")
        stored = await self.google.send(
            "PUT",
            session,
            headers={"Content-Length": str(file.size)},
            content=self.store.stream(file.key),
        )
        self._ids[name] = (await json_object(stored))["id"]
        return True

    async def _named(self, name: str, kind: str) -> list[dict[str, Any]]:
        quoted = name.replace("\\", "\\\\").replace("'", "\\'")
        query = {
            "q": f"name = '{quoted}' and '{self.id}' in parents and {kind} and trashed = false",
            "fields": "nextPageToken,files(id,sha256Checksum)",
            "orderBy": "createdTime",
            "includeItemsFromAllDrives": "true",
            **_ANY_DRIVE,
        }
        found = []
        while True:  # a page may be short, or empty, before the last
            page = await json_object(await self.google.send("GET", "/drive/v3/files", params=query))
            found += page.get("files", [])
            if not page.get("nextPageToken"):
                return found
            query["pageToken"] = page["nextPageToken"]


@asynccontextmanager
async def open_folder(
    ctx: Context, credential: str, folder: str, path: list[str]
) -> AsyncIterator[Folder]:
    named = re.fullmatch(r"(?:https://\S+/folders/)?([\w-]+)(?:[/?#]\S*)?", folder or "root", re.A)
    if not named:
        raise InvalidError("google_drive_folder_id must be a folder's id, or its address.")
    async with (
        _alone(ctx.platform.db, f"{ctx.run.org_id}/drive/{named[1]}"),
        api.connect(ctx, credential, api.DRIVE, f"the folder {named[1]}") as google,
    ):
        target = Folder(google, ctx.platform.store, named[1])
        for name in path:
            await patiently(partial(target.enter, name))
        yield target


@asynccontextmanager
async def _alone(db: Database, name: str) -> AsyncIterator[None]:
    """Drive has no conditional writes, so two blocks at once would each add the same file."""
    lock = select(func.pg_try_advisory_xact_lock(func.hashtextextended(name, 0)))
    while True:
        async with db.transaction() as session:
            if (await session.exec(lock)).one():
                yield
                return
        await asyncio.sleep(0.2)  # without holding a connection
