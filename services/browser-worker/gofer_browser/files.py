"""The files of a session: those that it downloads, and those that it may upload."""

import asyncio
from dataclasses import dataclass
from pathlib import PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO

from playwright.async_api import Download
from playwright.async_api import Error as PlaywrightError
from sqlmodel import col, or_

from gofer_browser.download_checks import BadDownloadError, check, identity
from gofer_common.contracts.browser import ORIGINAL_NAME, Begin
from gofer_common.db import owned
from gofer_common.downloads import save_download
from gofer_common.filenames import safe_name
from gofer_common.masking import Masks
from gofer_common.platform import Platform
from gofer_common.tables import Artifact

DOWNLOAD_S = 600


@dataclass(frozen=True)
class Saved:
    name: str
    command_id: str | None


class Files:
    def __init__(
        self, platform: Platform, block: Begin, masks: Masks, folder: str | None = None
    ) -> None:
        self.saved: list[Saved] = []
        self.started = 0
        self.command_id: str | None = None  # the action that downloads are credited to
        self._platform = platform
        self._masks = masks
        self._folder = folder  # the only one that a jailed browser can read
        self.block = block
        self._saving: list[asyncio.Task[None]] = []
        self._scratch: TemporaryDirectory[str] | None = None

    @property
    def scratch(self) -> str:
        self._scratch = self._scratch or TemporaryDirectory(
            prefix="gofer-upload-", dir=self._folder
        )
        return self._scratch.name

    def give_up_scratch(self) -> TemporaryDirectory[str] | None:
        """To whoever keeps the uploads for longer than the run."""
        scratch, self._scratch = self._scratch, None
        return scratch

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
        session = self.block
        mine = (col(Artifact.run_id) == session.run_id) & (col(Artifact.kind) == "download")
        query = owned(Artifact, session.org_id).where(
            or_(mine, col(Artifact.id).in_(session.file_ids))
        )
        return {artifact.filename: artifact for artifact in await self._platform.db.all(query)}

    async def _save(self, download: Download, command_id: str | None) -> None:
        name = safe_name(self._masks.scrub(download.suggested_filename))
        limit_s = self.block.download_timeout_s or DOWNLOAD_S
        try:
            async with asyncio.timeout(limit_s):
                path = await download.path()
        except TimeoutError:
            await download.cancel()
            raise BadDownloadError(f'"{name}" was still loading after {limit_s:g} s') from None
        except PlaywrightError:
            raise BadDownloadError(f'the download of "{name}" broke off') from None
        if not await asyncio.to_thread(path.is_file):
            raise BadDownloadError(f'"{name}" was saved on the machine of the attached browser')
        final_name = _renamed(name, self.block.download_name)
        await asyncio.to_thread(check, path, final_name)
        document = await asyncio.to_thread(identity, download.url, name, path)
        with path.open("rb") as file:
            await self.keep(final_name, file, command_id, document)

    async def keep(
        self,
        name: str,
        content: bytes | IO[bytes],
        command_id: str | None,
        document: str | None = None,
    ) -> None:
        block = self.block
        artifact = await save_download(
            self._platform, block.org_id, block.run_id, name, content, command_id, document
        )
        self.saved.append(Saved(artifact.filename, command_id))


def _renamed(name: str, wanted: str | None) -> str:
    """The site's extension stays, since it says what the file is."""
    if not wanted:
        return name
    path = PurePosixPath(name)
    chosen = wanted.replace(ORIGINAL_NAME, path.stem)
    return safe_name(
        chosen if chosen.lower().endswith(path.suffix.lower()) else chosen + path.suffix
    )
