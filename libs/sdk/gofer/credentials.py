"""Logins and secrets that runs may use."""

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
        return self._create(name, "password", {"username": username, "password": password}, origins)

    def create_secret(
        self, name: str, value: str, label: str = "", origins: Sequence[str] = ()
    ) -> Credential:
        """An API key, a private key or a Google key file's text. It can't be read back."""
        return self._create(name, "secret", {"secret_value": value, "secret_label": label}, origins)

    def _create(
        self, name: str, kind: str, fields: dict[str, str], origins: Sequence[str]
    ) -> Credential:
        body = {
            "name": name,
            "credential_type": kind,
            "credential": fields,
            "origins": list(origins),
        }
        return Credential(**self._transport.request("POST", "/credentials", json=body))

    def list(self) -> list[Credential]:
        return [Credential(**item) for item in self._transport.pages("/credentials")]

    def delete(self, credential_id: str) -> None:
        self._transport.request("POST", f"/credentials/{segment(credential_id)}/delete")
