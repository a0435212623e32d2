"""From a block's fields to an open target. Its keys are revealed here, for that target alone."""

import asyncio
import posixpath
from contextlib import AsyncExitStack
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from gofer_common.downloads import DOWNLOADS
from gofer_common.errors import GoferError, InvalidError
from gofer_common.masking import Masks
from gofer_common.places import origin
from gofer_common.tables import Artifact
from gofer_orchestrator.context import Context
from gofer_orchestrator.http_calls.secrets import Secrets
from gofer_orchestrator.http_calls.services import client_for
from gofer_orchestrator.storage import azure, drive, s3
from gofer_orchestrator.storage.delivery import Target, deliver

if TYPE_CHECKING:
    from gofer_orchestrator.blocks.destination import Destination


def home(kind: str, address: str, port: int) -> str:
    """The origin that a target's keys belong to. An SFTP server's is written as a web one."""
    if kind == "sftp":
        return origin(f"https://{f'[{address}]' if ':' in address else address}:{port}")
    if address:
        return origin(address if "://" in address else f"https://{address}")
    return s3.HOME if kind == "s3" else azure.HOME


async def upload(ctx: Context, block: "Destination", files: list[Artifact]) -> list[str]:
    masks = Masks()
    try:
        async with AsyncExitStack() as stack:
            target = await _Opener(ctx, block, stack, masks).open()
            return [await deliver(target, file, block.overwrite) for file in files]
    except GoferError as error:
        raise type(error)(masks.scrub(str(error))) from None


@dataclass
class _Opener:
    ctx: Context
    block: "Destination"
    stack: AsyncExitStack
    masks: Masks

    async def open(self) -> Target:
        ways = {"s3": self._s3, "azure": self._azure, "sftp": self._sftp}
        return await ways.get(self.block.storage, self._drive)()

    async def _s3(self) -> Target:
        endpoint = await self._endpoint("endpoint_url")
        bucket, region = await self._text("s3_bucket"), await self._text("region_name")
        region = region or "us-east-1"
        url, place = s3.bucket_url(bucket, region, endpoint), home("s3", endpoint, 0)
        key_id = (await self._secret("aws_access_key_id", place)).strip()
        key = (await self._secret("aws_secret_access_key", place)).strip()
        if not (key_id and key and key_id.isascii() and key_id.isprintable()):
            raise InvalidError("aws_access_key_id or aws_secret_access_key is blank, or no key.")
        platform, folder = self.ctx.platform, await self._folder("path")
        client = await self.stack.enter_async_context(client_for(platform, f"The upload to {url}"))
        return s3.Bucket(client, platform.store, url, folder, bucket, region, key_id, key)

    async def _azure(self) -> Target:
        endpoint = await self._endpoint("azure_endpoint_url")
        account = await self._text("azure_storage_account_name")
        url = azure.container_url(account, await self._text("azure_blob_container_name"), endpoint)
        key = await self._secret("azure_storage_account_key", home("azure", endpoint, 0))
        platform, folder = self.ctx.platform, await self._folder("azure_folder_path", "path")
        client = await self.stack.enter_async_context(client_for(platform, f"The upload to {url}"))
        return azure.Container(
            client, platform.store, url, folder, account, azure.decoded(key.strip())
        )

    async def _sftp(self) -> Target:
        await asyncio.to_thread(import_module, "asyncssh")  # slow, and rarely needed
        from gofer_orchestrator.storage import sftp

        host, port = (await self._text("sftp_host")).lower(), self.block.sftp_port
        if "/" in host or "@" in host or not (place := home("sftp", host, port)):
            raise InvalidError("sftp_host must be a host's name or address alone.")
        login = sftp.Login(
            host,
            port,
            await Secrets(self.ctx, place).fill(await self._text("sftp_username")),
            await self._text("sftp_host_key"),
            await self._secret("sftp_password", place),
            await self._secret("sftp_private_key", place),
            await self._secret("sftp_private_key_passphrase", place),
        )
        start = await self._text("sftp_remote_path") or await self._text("path")
        folder = await self._folder("sftp_remote_path", "path")
        path = posixpath.join("/" if start.startswith("/") else "", *folder) or "."
        return await self.stack.enter_async_context(sftp.open_folder(self.ctx, login, path))

    async def _drive(self) -> Target:
        credential = self.block.google_credential_id or ""
        folder, path = await self._text("google_drive_folder_id"), await self._folder("path")
        return await self.stack.enter_async_context(
            drive.open_folder(self.ctx, credential, folder, path)
        )

    async def _text(self, field: str) -> str:
        source = getattr(self.block, field) or ""
        if field == "path":
            source = self.ctx.variables.by_key(source)
        return (await self.ctx.variables.render(source)).strip()

    async def _secret(self, field: str, place: str) -> str:
        text = await self.ctx.variables.render(getattr(self.block, field) or "")
        value = await Secrets(self.ctx, place).fill(text)
        self.masks.hide(value, f"({field})")
        return value

    async def _endpoint(self, field: str) -> str:
        if not (source := getattr(self.block, field)):
            return ""
        parts = urlsplit(await self.ctx.variables.render_url(source))
        if parts.query or parts.fragment or "@" in parts.netloc:
            raise InvalidError(f"{field} must hold no user name, password or query.")
        return parts.geturl().rstrip("/")

    async def _folder(self, *fields: str) -> list[str]:
        folder = []
        for field in fields:
            path = f"{await self._text(field)}/".removeprefix(DOWNLOADS)
            names = [name for name in path.split("/") if name not in ("", ".")]
            if ".." in names or any(character < " " for character in path):
                raise InvalidError(f"{field} may hold no `..` and no control character.")
            folder += names
        return folder
