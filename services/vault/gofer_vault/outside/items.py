"""An item of an outside vault as a hidden credential, whose secrets are held only in memory."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from weakref import WeakValueDictionary

from pydantic import TypeAdapter
from sqlalchemy.dialects.postgresql import insert

from gofer_common.contracts import outside
from gofer_common.contracts.outside import Reference
from gofer_common.contracts.vault import SecretRef
from gofer_common.db import owned
from gofer_common.egress import load_policy
from gofer_common.errors import GoferError, InvalidError, RefusedError, UnreachableError
from gofer_common.places import origins_of
from gofer_common.platform import Platform
from gofer_common.tables import Credential, VaultConnection
from gofer_vault.outside import VAULTS
from gofer_vault.outside.base import Item, Route, Tunnel
from gofer_vault.safe import Safe

_KEPT_S = 120
_FETCH_S = 90
_CONNECTION: TypeAdapter[outside.Connection] = TypeAdapter(outside.Connection)
_BITWARDEN_SECRETS = ("client_id", "client_secret", "master_password")


class OutsideItems:
    def __init__(self, platform: Platform, safe: Safe) -> None:
        self._platform = platform
        self._safe = safe
        self._kept: dict[tuple[str, ...], Any] = {}
        self._locks = WeakValueDictionary[tuple[str, ...], asyncio.Lock]()

    async def locate(self, request: outside.Locate) -> outside.Located:
        reference = request.reference
        item = await self._item(request.org_id, reference)
        digest = hashlib.sha256(f"{request.org_id}/{reference.model_dump_json()}".encode())
        row = Credential(
            id=f"cred_{int(digest.hexdigest(), 16) % 10**22:022}",
            org_id=request.org_id,
            name=item.name,
            kind=item.kind,
            username=item.fields.get("username") or "",
            origins=origins_of(item.urls),
            totp_type="authenticator" if item.fields.get("totp") else "none",
            vault=reference.vault_type,
            details=reference.model_dump(),
        )
        shown = row.model_dump(include={"name", "kind", "username", "origins", "totp_type"})
        adding = insert(Credential).values(row.model_dump())
        await self._platform.db.execute(
            adding.on_conflict_do_update(
                index_elements=["id"], set_=shown | {"revision": Credential.revision + 1}
            )
        )
        return outside.Located(credential_id=row.id)

    async def fields(self, credential: Credential) -> dict[str, str]:
        item = await self._item(credential.org_id, Reference(**credential.details))
        if origins_of(item.urls) != credential.origins:  # which are what the caller has checked
            raise RefusedError(f"The websites of {item.name!r} have just changed. Run it again.")
        return {name: value for name, value in item.fields.items() if value}

    async def _item(self, org_id: str, reference: Reference) -> Item:
        connection = await self._connection(org_id, reference)
        key = (org_id, hashlib.sha256(connection.model_dump_json().encode()).hexdigest())
        fetch = partial(self._fetch, key, connection, reference)
        item: Item = await self._once((*key, reference.model_dump_json()), fetch)
        return item

    async def _connection(self, org_id: str, reference: Reference) -> outside.Connection:
        kind, place = reference.vault_type, reference.place
        rows = await self._platform.db.all(owned(VaultConnection, org_id))
        connected = {row.vault_type for row in rows}
        if kind in connected:
            ref = SecretRef(org_id=org_id, kind="connection", name=kind)
            return _CONNECTION.validate_json(await self._safe.read(ref, "value"))
        keys = {
            name: place.get(f"bitwarden_{name}_aws_secret_key", "") for name in _BITWARDEN_SECRETS
        }
        if "aws" in connected and all(keys.values()):
            found = {}
            for name, key in keys.items():
                secret = Reference(vault_type="aws", kind="secret", place={"aws_key": key})
                found[name] = (await self._item(org_id, secret)).fields["password"]
            return outside.Bitwarden.model_validate(found)
        raise InvalidError(
            f"This organization has no {kind} connection. Run `gofer vault connect {kind}`."
        )

    async def _fetch(
        self, key: tuple[str, ...], connection: outside.Connection, reference: Reference
    ) -> Item:
        kind = reference.vault_type
        async with Tunnel(await load_policy(self._platform)) as tunnel:
            with TemporaryDirectory(prefix="gofer-vault-", ignore_cleanup_errors=True) as name:
                folder, ca_file = Path(name), None
                if isinstance(connection, outside.Hosted) and connection.ca_certificate:
                    (folder / "ca.pem").write_text(connection.ca_certificate)
                    ca_file = str(folder / "ca.pem")
                try:
                    async with asyncio.timeout(_FETCH_S):
                        route = Route(tunnel, ca_file, folder, partial(self._once, key))
                        return await VAULTS[kind](connection, reference, route)
                except TimeoutError:
                    raise UnreachableError(
                        f"The {kind} vault gave no answer in {_FETCH_S} s."
                    ) from None
                except GoferError as error:  # the policy's own words say more than a client's
                    raise next(iter(tunnel.failures.values()), error) from None

    async def _once(self, key: tuple[str, ...], load: Callable[[], Awaitable[Any]]) -> Any:
        async with self._locks.setdefault(key, asyncio.Lock()):
            if key not in self._kept:
                self._kept[key] = await load()
                asyncio.get_running_loop().call_later(_KEPT_S, self._kept.pop, key)
            return self._kept[key]
