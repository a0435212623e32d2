from typing import Any, Literal

from pydantic import Field

from gofer_common.contracts.agent import BlockResult
from gofer_common.errors import InvalidError
from gofer_common.tables import Artifact
from gofer_orchestrator import deliveries
from gofer_orchestrator.blocks.base import OptionalText, Text
from gofer_orchestrator.blocks.browser_block import BrowserBlock, FileName, as_task_output
from gofer_orchestrator.blocks.destination import Destination
from gofer_orchestrator.context import Context
from gofer_orchestrator.storage import choosing


class FileDownload(BrowserBlock, Destination):
    """File Download: finds a file on the site. It is done once the file is saved."""

    ignored_keys = Destination.ignored_keys | {"complete_on_download"}

    block_type: Literal["file_download"] = "file_download"
    navigation_goal: Text = Field(min_length=1)
    """Which file to download, and how to find it."""
    download_suffix: FileName = None
    """A name for the file; the extension stays. May use `original_filename`."""
    download_timeout: float | None = Field(default=None, gt=0, le=600)
    """Seconds to wait for the file. Unset, 20 for it to start and 600 for it to arrive."""
    download_target: Literal["website", "s3", "azure", "sftp", "google_drive"] = "website"
    """Files are kept with the run. Any but `website` also uploads them, as file_upload does."""

    only_new: bool = False
    """Leave out files that earlier runs of this agent delivered. See [Downloads](downloads.md)."""
    account: OptionalText = None
    """With `only_new`: whose file it is. Unset, the run's credentials, inputs and loop items."""
    document_key: OptionalText = None
    """With `only_new`: what names the document, such as its number. Unset, its source and name."""

    @property
    def storage(self) -> str:
        return self.download_target

    async def run(self, ctx: Context) -> BlockResult:
        key = await self._key(ctx, None) if self.only_new and self.document_key else None
        if key and await deliveries.delivered(ctx, [key]):
            result = await as_task_output(ctx, BlockResult(status="completed"))
            result.output["already_delivered"] = [
                await ctx.variables.render(self.document_key or "")
            ]
            return result
        result = await self.pursue(
            ctx,
            self.navigation_goal,
            kind="download",
            download_name=self.download_suffix,
            download_timeout_s=self.download_timeout,
        )
        if result.status != "completed":
            return result
        if self.only_new:
            await self._leave_out_old(ctx, result.output)
        if self.download_target != "website":
            saved = await choosing.named(ctx, result.output["downloaded_files"])
            result.output["uploaded_uris"] = await self.upload(ctx, saved)
        return result

    async def _key(self, ctx: Context, file: Artifact | None) -> str:
        account = (
            await ctx.variables.render(self.account)
            if self.account
            else await deliveries.default_account(ctx)
        )
        given = (await ctx.variables.render(self.document_key or "")).strip()
        if self.document_key and not given:
            raise InvalidError("document_key is empty, so it can't tell documents apart.")
        return deliveries.key_of(
            ctx, account, given or (file and (file.document or file.sha256)) or ""
        )

    async def _leave_out_old(self, ctx: Context, output: dict[str, Any]) -> None:
        saved = await choosing.named(ctx, output["downloaded_files"])

        async def sort() -> dict[str, list[str]]:
            keys = {file.filename: await self._key(ctx, file) for file in saved}
            old = await deliveries.delivered(ctx, list(keys.values()))
            return {
                "new": [key for key in keys.values() if key not in old],
                "old": [name for name, key in keys.items() if key in old],
            }

        old = (await ctx.remember(sort))["old"]
        own = {entry.id for entry in ctx.journal.entries}
        for file in saved:
            if file.filename in old and file.action_id in own:
                await ctx.platform.db.delete(file)
        new = [file for file in output["downloaded_files"] if file["filename"] not in old]
        output |= {"downloaded_files": new, "downloaded_file_urls": [file["url"] for file in new]}
        output["already_delivered"] = old
