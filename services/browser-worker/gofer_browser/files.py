"""The files of a session: those that it downloads, and those that it may upload."""

import asyncio
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from playwright.async_api import Download
from playwright.async_api import Error as PlaywrightError
from sqlmodel import col, or_

from gofer_common.contracts.browser import OpenSession
from gofer_common.db import owned
from gofer_common.platform import Platform
from gofer_common.tables import Artifact

DOWNLOAD_S = 600
MAX_DOWNLOAD_BYTES = 2 * 1024**3
_NEVER_HTML = (".pdf", ".zip", ".xlsx", ".docx", ".csv", ".png", ".jpg", ".jpeg")
_HTML = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body)", re.I)


class BadDownloadError(Exception):
    pass


@dataclass(frozen=True)
class Saved:
    name: str
    command_id: str | None


class Files:
    def __init__(self, platform: Platform, session: OpenSession) -> None:
        self.saved: list[Saved] = []
        self.started = 0
        self.command_id: str | None = None  # the action that downloads are credited to
        self._platform = platform
        self._session = session
        self._saving: list[asyncio.Task[None]] = []
        self._naming = asyncio.Lock()
        self._scratch: TemporaryDirectory[str] | None = None

    @property
    def scratch(self) -> str:
        self._scratch = self._scratch or TemporaryDirectory(prefix="gofer-upload-")
        return self._scratch.name

    async def discard(self) -> None:
        await self.finish()
        if self._scratch:
            self._scratch.cleanup()

    def on_download(self, download: Download) -> None:
        self.started += 1
        self._saving.append(asyncio.create_task(self._save(download, self.command_id)))

    async def finish(self) -> list[str]:
        """Wait for the downloads under way, and return what went wrong with them."""
        saving, self._saving = self._saving, []
        problems = []
        for task in saving:
            try:
                await task
            except BadDownloadError as error:
                problems.append(str(error))
        return problems

    async def available(self) -> dict[str, Artifact]:
        session = self._session
        mine = (col(Artifact.run_id) == session.run_id) & (col(Artifact.kind) == "download")
        query = owned(Artifact, session.org_id).where(
            or_(mine, col(Artifact.id).in_(session.file_ids))
        )
        return {artifact.filename: artifact for artifact in await self._platform.db.all(query)}

    async def _save(self, download: Download, command_id: str | None) -> None:
        name = safe_name(download.suggested_filename)
        try:
            async with asyncio.timeout(DOWNLOAD_S):
                path = await download.path()
        except TimeoutError:
            await download.cancel()
            raise BadDownloadError(f'"{name}" was still loading after {DOWNLOAD_S} s') from None
        except PlaywrightError:
            raise BadDownloadError(f'the download of "{name}" broke off') from None
        await asyncio.to_thread(_check, path, name)
        session = self._session
        async with self._naming:
            name = unused_name(name, set(await self.available()))
            with path.open("rb") as file:
                artifact = await self._platform.store.put(
                    session.org_id, session.run_id, "download", name, file
                )
            artifact.action_id = command_id
            await self._platform.db.add(artifact)
        self.saved.append(Saved(name, command_id))


def _check(path: Path, name: str) -> None:
    size = path.stat().st_size
    if size > MAX_DOWNLOAD_BYTES:
        raise BadDownloadError(f'"{name}" is over the limit of {MAX_DOWNLOAD_BYTES:,} bytes')
    with path.open("rb") as file:
        start = file.read(512)
    if name.lower().endswith(_NEVER_HTML) and _HTML.match(start):
        raise BadDownloadError(
            f'"{name}" is a web page, not that file; the sign-in may have expired'
        )
    if name.lower().endswith(".pdf") and not size:
        raise BadDownloadError(f'"{name}" is empty')


def safe_name(suggested: str) -> str:
    name = PurePosixPath(re.sub(r"[\x00-\x1f\\/]", "_", suggested).strip(". ") or "download")
    return name.stem.encode()[:180].decode(errors="ignore") + name.suffix[:20]


def unused_name(name: str, taken: set[str]) -> str:
    path, number = PurePosixPath(name), 1
    while name in taken:
        number += 1
        name = f"{path.stem} ({number}){path.suffix}"
    return name
