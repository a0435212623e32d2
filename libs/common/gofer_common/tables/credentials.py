"""Credentials, and what else a run needs to be let in."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, BigInteger, Index
from sqlmodel import Field

from gofer_common.tables.base import Moment, Owned, now


class Credential(Owned, table=True):
    """What may be shown of a credential. Its secret fields are in Vault."""

    __tablename__ = "credentials"
    __table_args__ = (Index("credentials_by_org", "org_id", "id"),)

    name: str
    kind: str = "password"
    vault: str | None = None  # the outside vault that has it; `details` then says where
    username: str
    origins: list[str] = Field(default_factory=list, sa_type=JSON)
    totp_type: str = "none"  # or "authenticator", "email", "text" or "passkey"
    totp_identifier: str | None = None
    details: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)  # shown with it
    revision: int = 0  # raised once its secret fields have changed


class Account(Owned, table=True):
    """What runs that sign in to one account share. Its id is a digest of what names the account."""

    __tablename__ = "accounts"

    # The lease: until it ends, codes that have arrived `since` are this run's browser's.
    run_id: str = ""
    session_id: str = ""
    since: datetime = Field(default_factory=now, sa_type=Moment)
    until: datetime = Field(default_factory=now, sa_type=Moment)
    last_used: int = Field(default=0, sa_type=BigInteger)  # a time step, an email or a counter


class PushedCode(Owned, table=True):
    """A message that no run has used yet. Its code is in Vault."""

    __tablename__ = "pushed_codes"
    __table_args__ = (Index("pushed_codes_by_identifier", "org_id", "identifier"),)

    identifier: str
    meant_for: list[str] = Field(sa_type=JSON)  # the ids of a run or an agent
    expires_at: datetime = Field(sa_type=Moment)


class VaultConnection(Owned, table=True):
    """What may be shown of the way into an outside vault. The whole of it is sealed."""

    __tablename__ = "vault_connections"
    __table_args__ = (Index("connections_by_org", "org_id", "vault_type", unique=True),)

    vault_type: str
    shown: dict[str, str] = Field(default_factory=dict, sa_type=JSON)


class KnownHost(Owned, table=True):
    """The key that an SFTP server showed when the organization first used it."""

    __tablename__ = "known_hosts"
    __table_args__ = (Index("known_hosts_by_place", "org_id", "place", unique=True),)

    place: str  # host:port
    key: str
