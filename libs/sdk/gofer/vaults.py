"""Connections to outside vaults."""

from gofer.models import Model
from gofer.transport import Transport, segment


class Vault(Model):
    vault_id: str
    vault_type: str
    settings: dict[str, str]  # those that are no secret


class Vaults:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def connect(self, vault_type: str, **settings: str) -> Vault:
        """Replaces the organization's connection of that type."""
        body = {"vault_type": vault_type, **settings}
        return Vault(**self._transport.request("POST", "/vaults", json=body))

    def list(self) -> list[Vault]:
        return [Vault(**item) for item in self._transport.request("GET", "/vaults")]

    def disconnect(self, vault_id: str) -> None:
        self._transport.request("DELETE", f"/vaults/{segment(vault_id)}")
