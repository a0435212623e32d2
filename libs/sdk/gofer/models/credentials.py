"""Credentials and outside vaults."""

from typing import Any

from gofer.models.base import Model


class Login(Model):
    """What may be shown of a credential: a username, a card's last digits, a secret's label."""

    username: str | None = None
    totp_type: str | None = None
    totp_identifier: str | None = None
    totp_inbox: dict[str, Any] | None = None
    passkey_rp_id: str | None = None
    passwordless: bool = False
    secret_label: str | None = None
    last_four: str | None = None
    brand: str | None = None


class Credential(Model):
    credential_id: str
    name: str
    credential_type: str
    credential: Login
    origins: list[str]


class Vault(Model):
    vault_id: str
    vault_type: str
    settings: dict[str, str]  # those that are no secret
