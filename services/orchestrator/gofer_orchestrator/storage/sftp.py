"""A folder on an SFTP server."""

import asyncio
import posixpath
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, cast
from urllib.parse import quote

import asyncssh

from gofer_common.egress import load_policy
from gofer_common.errors import InvalidError, UnreachableError
from gofer_common.store import Store
from gofer_common.tables import Artifact
from gofer_orchestrator.context import Context
from gofer_orchestrator.http_calls.services import ServiceError
from gofer_orchestrator.storage import host_keys
from gofer_orchestrator.storage.delivery import Holding, compare

_CHUNK = 1024**2
# Nothing of this machine's own is used: no ~/.ssh, no agent, no Kerberos.
_OPTIONS: dict[str, Any] = {
    **dict.fromkeys(("config", "agent_path", "gss_host", "x509_trusted_certs", "client_keys")),
    "known_hosts": ([], [], []),
    "connect_timeout": 30,
    "keepalive_interval": 30,
}


@dataclass(frozen=True)
class Login:
    host: str
    port: int
    username: str
    host_key: str
    password: str = field(repr=False)
    private_key: str = field(repr=False)
    passphrase: str = field(repr=False)


@dataclass
class Folder:
    sftp: asyncssh.SFTPClient
    store: Store
    place: str
    path: str
    attempt: str

    def uri(self, name: str) -> str:
        return f"sftp://{self.place}{quote(posixpath.join(self.path, name))}"

    async def holds(self, name: str, file: Artifact) -> Holding:
        path = posixpath.join(self.path, name)
        try:
            if (await self.sftp.stat(path)).size != file.size:
                return "other"
            async with self.sftp.open(path, "rb") as remote:
                return await compare(_content(remote), file)
        except (asyncssh.SFTPNoSuchFile, asyncssh.SFTPNoSuchPath):
            return "nothing"
        except asyncssh.SFTPPermissionDenied:
            return "unreadable"

    async def put(self, name: str, file: Artifact, replace: bool) -> bool:
        """The file gets its name only once it is whole."""
        path = posixpath.join(self.path, name)
        partial = posixpath.join(self.path, f".{self.attempt}.part")
        try:
            async with self.sftp.open(partial, "wb") as remote:
                async for chunk in self.store.stream(file.key):
                    await remote.write(chunk)
            if not await self.sftp.exists(path):
                return await self._rename(partial, path)
            if replace:
                await self._replace(partial, path)
            return replace
        finally:
            with suppress(asyncssh.Error, OSError):
                await asyncio.wait_for(self.sftp.remove(partial), 5)

    async def _rename(self, partial: str, path: str) -> bool:
        try:
            await self.sftp.rename(partial, path)  # which in SFTP never replaces
        except asyncssh.SFTPError:
            if not await self.sftp.exists(path):
                raise
            return False
        return True

    async def _replace(self, partial: str, path: str) -> None:
        try:
            await self.sftp.posix_rename(partial, path)
        except asyncssh.SFTPOpUnsupported:
            await self.sftp.remove(path)
            await self.sftp.rename(partial, path)


async def _content(remote: asyncssh.SFTPClientFile) -> AsyncIterator[bytes]:
    while chunk := await remote.read(_CHUNK):
        yield cast(bytes, chunk)


def _options(login: Login) -> asyncssh.SSHClientConnectionOptions:
    if not (login.password or login.private_key):
        raise InvalidError("Give sftp_password or sftp_private_key.")
    given: dict[str, Any] = {"username": login.username, "password": login.password or None}
    if login.private_key:
        try:
            key = asyncssh.import_private_key(login.private_key, login.passphrase or None)
        except ValueError:
            raise InvalidError(
                "sftp_private_key can't be read. Give the whole key, in OpenSSH or PEM form, and "
                "sftp_private_key_passphrase if it has one."
            ) from None
        given["client_keys"] = [key]
    return asyncssh.SSHClientConnectionOptions(**_OPTIONS | given)


@asynccontextmanager
async def open_folder(ctx: Context, login: Login, path: str) -> AsyncIterator[Folder]:
    platform = ctx.platform
    place = f"[{login.host}]:{login.port}" if ":" in login.host else f"{login.host}:{login.port}"
    addresses = await (await load_policy(platform)).resolve(login.host, login.port)
    address = min(addresses, key=lambda each: each.version)
    options = await asyncio.to_thread(_options, login)  # a passphrase is slow by design
    server = host_keys.Server(place, str(address), login.port, options)
    try:
        key = await host_keys.expected(platform.db, ctx.run.org_id, server, login.host_key)
        async with await _connect(server, key) as ssh, ssh.start_sftp_client() as sftp:
            with suppress(asyncssh.SFTPError):  # a parallel item may be making it too
                await sftp.makedirs(path, exist_ok=True)
            if not await sftp.isdir(path):
                await sftp.makedirs(path, exist_ok=True)
            attempt = f"{ctx.row.id}.{ctx.row.epoch}"
            yield Folder(sftp, platform.store, place, str(await sftp.realpath(path)), attempt)
    except asyncssh.PermissionDenied:
        raise ServiceError(f"{place} refused the sftp_username, password or key.") from None
    except asyncssh.SFTPError as error:
        raise ServiceError(f"The upload to {path} on {place} failed: {error.reason}.") from None
    except (asyncssh.Error, OSError) as error:
        cause = str(error) or "it timed out"
        raise UnreachableError(f"The SFTP connection to {place} failed: {cause}.") from None


async def _connect(server: host_keys.Server, key: asyncssh.SSHKey) -> asyncssh.SSHClientConnection:
    try:
        return await asyncssh.connect(
            server.address,
            server.port,
            config=None,
            options=server.options,
            known_hosts=([key], [], []),
        )
    except (asyncssh.HostKeyNotVerifiable, asyncssh.KeyExchangeFailed):
        raise await server.mismatch() from None
