from typing import Literal

from pydantic import Field

from gofer_common.contracts.agent import BlockResult
from gofer_orchestrator.blocks.base import Text
from gofer_orchestrator.blocks.browser_block import BrowserBlock, FileName
from gofer_orchestrator.blocks.destination import Destination
from gofer_orchestrator.context import Context
from gofer_orchestrator.storage import choosing


class FileDownload(BrowserBlock, Destination):
    """File Download: finds a file on the site. It is done once the file is saved."""

    block_type: Literal["file_download"] = "file_download"
    navigation_goal: Text = Field(min_length=1)
    """Which file to download, and how to find it."""
    download_suffix: FileName = None
    """A name for the file; the extension stays. May use `original_filename`."""
    download_timeout: float | None = Field(default=None, gt=0, le=600)
    """Seconds to wait for the file. Unset, 20 for it to start and 600 for it to arrive."""
    download_target: Literal["website", "s3", "azure", "sftp", "google_drive"] = "website"
    """Files are kept with the run. Any but `website` also uploads them, as file_upload does."""

    @property
    def storage(self) -> str:
        return self.download_target

    async def run(self, ctx: Context) -> BlockResult:
        result = await self.pursue(
            ctx,
            self.navigation_goal,
            kind="download",
            download_name=self.download_suffix,
            download_timeout_s=self.download_timeout,
        )
        if result.status == "completed" and self.download_target != "website":
            saved = await choosing.named(ctx, result.output["downloaded_files"])
            result.output["uploaded_uris"] = await self.upload(ctx, saved)
        return result
