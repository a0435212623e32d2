"""Secrets in HashiCorp Vault's KV version 2, at `<organization>/<kind>/<name>`."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from hvac import exceptions

from gofer_common.contracts.vault import SecretRef
from gofer_common.errors import InvalidError, NotFoundError, UnavailableError
from gofer_common.settings import Settings
from gofer_common.tables import Credential
from gofer_vault.login import Login, explained

MOUNT = "gofer"
_SEGMENT = re.compile(r"[\w-]+", re.ASCII)


class Safe:
    outside: Callable[[Credential], Awaitable[dict[str, str]]]  # reads an item of another vault

    def __init__(self, settings: Settings) -> None:
        if not settings.can_enter_vault:
            raise InvalidError("The vault service needs GOFER_VAULT_URL and GOFER_VAULT_TOKEN.")
        self._url = settings.vault_url
        self.login = Login(settings)
        self._kv = self.login.client.secrets.kv.v2

    async def write(
        self, ref: SecretRef, fields: dict[str, str], only_if_new: bool = False
    ) -> None:
        try:
            await self._call(
                self._kv.create_or_update_secret, ref, secret=fields, cas=0 if only_if_new else None
            )
        except NotFoundError:
            raise UnavailableError(f"Vault has no KV version 2 engine at `{MOUNT}`.") from None

    async def read_all(self, ref: SecretRef) -> dict[str, str]:
        found = await self._call(self._kv.read_secret_version, ref, raise_on_deleted_version=True)
        return dict(found["data"]["data"])

    async def read_or_make(self, ref: SecretRef, value: str) -> dict[str, str]:
        with suppress(NotFoundError):
            return await self.read_all(ref)
        with suppress(UnavailableError):  # another request may have made it first
            await self.write(ref, {"value": value}, only_if_new=True)
        return await self.read_all(ref)

    async def read(self, ref: SecretRef, field: str) -> str:
        fields = await self.read_all(ref)
        if field not in fields:
            raise NotFoundError(f"The {ref.kind} {ref.name} has no {field}.")
        return fields[field]

    async def delete(self, ref: SecretRef) -> None:
        """Removes every version. Deleting what isn't there has no effect."""
        await self._call(self._kv.delete_metadata_and_all_versions, ref)

    async def refs(self, folder: str = "") -> list[SecretRef]:
        """Of every secret, or of those under a folder such as `<organization>/`."""
        found: list[SecretRef] = []
        with suppress(NotFoundError):  # it is empty
            for key in (await self._at(self._kv.list_secrets, folder))["data"]["keys"]:
                found += (
                    await self.refs(folder + key) if key.endswith("/") else [ref_of(folder + key)]
                )
        return found

    async def everything(self) -> dict[str, dict[str, str]]:
        """Every organization's secrets by path, for a backup."""
        found = {}
        for ref in await self.refs():
            with suppress(NotFoundError):  # deleted meanwhile
                found[_path(ref)] = await self.read_all(ref)
        return found

    def close(self) -> None:
        self.login.client.adapter.close()

    async def _call(self, method: Callable[..., Any], ref: SecretRef, **options: Any) -> Any:
        try:
            return await self._at(method, _path(ref), **options)
        except NotFoundError:
            raise NotFoundError(f"Vault holds no {ref.kind} {ref.name}.") from None

    async def _at(self, method: Callable[..., Any], path: str, **options: Any) -> Any:
        call = partial(method, path, mount_point=MOUNT, **options)
        with explained(self._url, self.login.credential):
            try:
                return await asyncio.to_thread(self.login.signed_in, call)
            except exceptions.InvalidPath:
                raise NotFoundError from None


def ref_of(path: str) -> SecretRef:
    org_id, kind, *name = path.split("/")
    return SecretRef.model_validate({"org_id": org_id, "kind": kind, "name": "/".join(name)})


def _path(ref: SecretRef) -> str:
    # A name such as `../other` would otherwise reach another organization's secrets.
    segments = [ref.org_id, ref.kind, *ref.name.split("/")]
    if not all(map(_SEGMENT.fullmatch, segments)):
        raise InvalidError(f"{ref.name[:100]!r} is not the name of a secret.")
    return "/".join(segments)
