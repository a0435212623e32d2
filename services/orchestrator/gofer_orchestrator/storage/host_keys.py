"""Which key an SFTP server must prove that it has, before it is sent a password."""

import re
from contextlib import suppress
from dataclasses import dataclass

import asyncssh
from sqlalchemy.dialects.postgresql import insert

from gofer_common.db import Database, owned
from gofer_common.errors import InvalidError, RefusedError
from gofer_common.ids import new_id
from gofer_common.tables import KnownHost

_FAMILIES = ("ssh-ed25519", "ecdsa-sha2-nistp*", "rsa-sha2-*,ssh-rsa")


@dataclass(frozen=True)
class Server:
    place: str  # host:port, as the block names it
    address: str  # which the egress policy has allowed
    port: int
    options: asyncssh.SSHClientConnectionOptions

    async def offered(self, algorithms: str = ",".join(_FAMILIES)) -> asyncssh.SSHKey:
        key = await asyncssh.get_server_host_key(
            self.address,
            self.port,
            server_host_key_algs=algorithms,
            config=None,
            options=self.options,
        )
        assert key  # only GSS, which is off, works without one
        return key

    async def mismatch(self) -> RefusedError:
        shown = (await self.offered()).get_fingerprint()
        return RefusedError(
            f"The host key of {self.place} is not the one that was pinned or first seen, so "
            f"nothing was sent. It now shows {shown}. If the server's owner confirms that, put it "
            "in sftp_host_key."
        )


async def expected(db: Database, org_id: str, server: Server, pinned: str) -> asyncssh.SSHKey:
    if fingerprint := re.search(r"SHA256:[\w+/]+", pinned):
        for family in _FAMILIES:
            with suppress(asyncssh.KeyExchangeFailed, asyncssh.ConnectionLost):
                if (key := await server.offered(family)).get_fingerprint() == fingerprint[0]:
                    return key
        raise await server.mismatch()
    if pinned:
        line = re.search(r"(ssh|ecdsa)-\S+ AAAA\S+", pinned)
        with suppress(asyncssh.KeyImportError):
            return asyncssh.import_public_key(line[0] if line else pinned)
        raise InvalidError(
            "sftp_host_key must be a public key, such as a line from ssh-keyscan, or its "
            "SHA256: fingerprint."
        )
    query = owned(KnownHost, org_id).where(KnownHost.place == server.place)
    if not await db.first(query):
        seen = (await server.offered()).export_public_key().decode()
        row = KnownHost(id=new_id("kh"), org_id=org_id, place=server.place, key=seen)
        await db.execute(insert(KnownHost).values(row.model_dump()).on_conflict_do_nothing())
    known = await db.first(query)
    assert known
    return asyncssh.import_public_key(known.key)
