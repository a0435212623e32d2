"""Credentials, and what else a run needs to be let in."""

from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field

from gofer_common.tables.base import Owned


class Credential(Owned, table=True):
    """What may be shown of a credential. Its secret fields are in Vault."""

    __tablename__ = "credentials"
    __table_args__ = (Index("credentials_by_org", "org_id", "id"),)

    name: str
    kind: str = "password"
    username: str
    origins: list[str] = Field(default_factory=list, sa_type=JSON)
    totp_type: str = "none"  # or "authenticator", "email", "text" or "passkey"
    totp_identifier: str | None = None
    details: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)  # shown with it
    revision: int = 0  # raised once its secret fields have changed


class KnownHost(Owned, table=True):
    """The key that an SFTP server showed when the organization first used it."""

    __tablename__ = "known_hosts"
    __table_args__ = (Index("known_hosts_by_place", "org_id", "place", unique=True),)

    place: str  # host:port
    key: str
