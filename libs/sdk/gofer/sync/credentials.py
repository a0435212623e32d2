# Generated from gofer/aio/credentials.py by `make sdk`. Do not edit.
"""Logins, cards and secrets that runs may use."""

from collections.abc import Sequence
from typing import Any

from gofer.models.credentials import Credential
from gofer.sync.transport import Resource
from gofer.wire import segment


class Credentials(Resource):
    def create(
        self,
        name: str,
        username: str,
        password: str,
        origins: Sequence[str] = (),
        **second_factor: Any,
    ) -> Credential:
        """With `origins`, the password is typed only there.

        `second_factor` is any of `totp` (an authenticator's setup key or otpauth:// address),
        `totp_type`, `totp_identifier`, `totp_inbox` and `passkey`.
        """
        fields = {"username": username, "password": password, **second_factor}
        return self._create(name, "password", fields, origins)

    def create_card(
        self,
        name: str,
        *,
        number: str,
        cvv: str,
        exp_month: str,
        exp_year: str,
        brand: str,
        holder_name: str,
        origins: Sequence[str] = (),
    ) -> Credential:
        """List a payment provider's origin too, if its frame holds the fields."""
        fields = {
            "card_number": number,
            "card_cvv": cvv,
            "card_exp_month": exp_month,
            "card_exp_year": exp_year,
            "card_brand": brand,
            "card_holder_name": holder_name,
        }
        return self._create(name, "credit_card", fields, origins)

    def create_secret(
        self, name: str, value: str, label: str = "", origins: Sequence[str] = ()
    ) -> Credential:
        """An API key, a private key or a Google key file's text. It can't be read back."""
        return self._create(name, "secret", {"secret_value": value, "secret_label": label}, origins)

    def _create(
        self, name: str, kind: str, fields: dict[str, Any], origins: Sequence[str]
    ) -> Credential:
        body = {
            "name": name,
            "credential_type": kind,
            "credential": fields,
            "origins": list(origins),
        }
        return Credential(**self._transport.request("POST", "/credentials", json=body))

    def update(
        self,
        credential_id: str,
        name: str,
        username: str,
        password: str,
        origins: Sequence[str] | None = None,
        **second_factor: Any,
    ) -> Credential:
        """Replaces a login. Origins and a seed that are left out are kept."""
        fields = {"username": username, "password": password, **second_factor}
        body = {
            "name": name,
            "credential_type": "password",
            "credential": fields,
            "origins": None if origins is None else list(origins),
        }
        path = f"/credentials/{segment(credential_id)}/update"
        return Credential(**self._transport.request("POST", path, json=body))

    def push_code(self, identifier: str, content: str) -> str:
        """Hands a code, or the message that holds one, to the run that waits. Returns its id."""
        body = {"totp_identifier": identifier, "content": content}
        reply = self._transport.request("POST", "/credentials/totp", json=body)
        return str(reply["totp_code_id"])

    def list(self) -> list[Credential]:
        return self._transport.every(Credential, "/credentials")

    def get(self, credential_id: str) -> Credential:
        path = f"/credentials/{segment(credential_id)}"
        return Credential(**self._transport.request("GET", path))

    def delete(self, credential_id: str) -> None:
        self._transport.request("POST", f"/credentials/{segment(credential_id)}/delete")
