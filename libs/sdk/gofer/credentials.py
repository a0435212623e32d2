"""Logins that runs may use."""

from collections.abc import Sequence

from gofer.models import Credential
from gofer.transport import Transport, segment


class Credentials:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def create(
        self, name: str, username: str, password: str, origins: Sequence[str] = ()
    ) -> Credential:
        """With `origins`, the password is typed only there."""
        body = {
            "name": name,
            "credential_type": "password",
            "credential": {"username": username, "password": password},
            "origins": list(origins),
        }
        return Credential(**self._transport.request("POST", "/credentials", json=body))

    def list(self) -> list[Credential]:
        return [Credential(**item) for item in self._transport.pages("/credentials")]

    def delete(self, credential_id: str) -> None:
        self._transport.request("POST", f"/credentials/{segment(credential_id)}/delete")
