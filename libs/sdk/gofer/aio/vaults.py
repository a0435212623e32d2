"""Connections to outside vaults."""

from gofer.aio.transport import AsyncResource
from gofer.models.credentials import Vault
from gofer.wire import segment


class AsyncVaults(AsyncResource):
    async def connect(self, vault_type: str, **settings: str) -> Vault:
        """Replaces the organization's connection of that type."""
        body = {"vault_type": vault_type, **settings}
        return Vault(**await self._transport.request("POST", "/vaults", json=body))

    async def list(self) -> list[Vault]:
        return [Vault(**item) for item in await self._transport.request("GET", "/vaults")]

    async def disconnect(self, vault_id: str) -> None:
        await self._transport.request("DELETE", f"/vaults/{segment(vault_id)}")
