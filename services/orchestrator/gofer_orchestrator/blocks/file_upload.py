from typing import Literal

from pydantic import Field

from gofer_common.contracts.agent import BlockResult
from gofer_orchestrator import files
from gofer_orchestrator.blocks.base import Block, Json, Text, completed
from gofer_orchestrator.blocks.destination import Destination
from gofer_orchestrator.context import Context
from gofer_orchestrator.storage import choosing


class FileUpload(Destination):
    """Cloud Storage Upload: sends the run's downloads to S3, Azure Blob, SFTP or Google Drive.

    The output is the list of their URIs. See [Storage](storage.md).
    """

    block_type: Literal["file_upload"] = "file_upload"
    storage_type: Literal["s3", "azure", "sftp", "google_drive"] = "s3"
    """Where the files go."""
    files: Json = None
    """Only these: names, patterns such as `*.pdf`, paths, or outputs of blocks that saved files."""

    @property
    def storage(self) -> str:
        return self.storage_type

    async def run(self, ctx: Context) -> BlockResult:
        wanted = await ctx.variables.render_json(choosing.ALL if self.files is None else self.files)
        return completed(await self.upload(ctx, await choosing.named(ctx, wanted)))


class UploadToS3(Block):
    """Upload to S3: an older block, which lists the run's downloads as URIs in Gofer's store."""

    block_type: Literal["upload_to_s3"] = "upload_to_s3"
    path: Text = choosing.ALL
    """One file, or a pattern. Unset, all of the run's downloads."""

    async def run(self, ctx: Context) -> BlockResult:
        path = await ctx.variables.render(ctx.variables.by_key(self.path))
        return completed(list(map(ctx.platform.store.uri, await choosing.named(ctx, path))))


class DownloadToS3(Block):
    """Download to S3: an older block, which gives the URI of a file fetched into Gofer's store."""

    block_type: Literal["download_to_s3"] = "download_to_s3"
    url: Text = Field(min_length=1)
    """The file's address."""

    async def run(self, ctx: Context) -> BlockResult:
        file = await files.resolve(ctx, await ctx.variables.render_url(self.url))
        return completed(ctx.platform.store.uri(file))
