# Generated from gofer/aio/vaults.py by `make sdk`. Do not edit.
"""Connections to outside vaults."""

from gofer.models.credentials import Vault
from gofer.sync.transport import Resource
from gofer.wire import segment


class Vaults(Resource):
    def connect(self, vault_type: str, **settings: str) -> Vault:
        """Replaces the organization's connection of that type."""
        body = {"vault_type": vault_type, **settings}
        return Vault(**self._transport.request("POST", "/vaults", json=body))

    def list(self) -> list[Vault]:
        return [Vault(**item) for item in self._transport.request("GET", "/vaults")]

    def disconnect(self, vault_id: str) -> None:
        self._transport.request("DELETE", f"/vaults/{segment(vault_id)}")
