"""Credentials, and what else a run needs to be let in."""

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


class KnownHost(Owned, table=True):
    """The key that an SFTP server showed when the organization first used it."""

    __tablename__ = "known_hosts"
    __table_args__ = (Index("known_hosts_by_place", "org_id", "place", unique=True),)

    place: str  # host:port
    key: str
