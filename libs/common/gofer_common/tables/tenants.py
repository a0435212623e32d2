"""Keys, members, the audit log and settings."""

from datetime import datetime

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from gofer_common.tables.base import Moment, Owned, Prose, Row, now


class ApiKey(Owned, table=True):
    __tablename__ = "api_keys"

    key_hash: str = Field(unique=True)  # SHA-256; the vault keeps the key, to sign webhooks
    name: str = ""
    ending: str = ""  # its last characters, to tell it by


class Member(Owned, table=True):
    """A person who signs in to the Studio."""

    __tablename__ = "members"

    email: str | None = Field(default=None, unique=True)  # the stack's owner may have none
    role: str  # "admin", "editor" or "viewer"
    is_owner: bool = False  # of the stack, whose settings they may change
    password_hash: str | None = None


class Pass(Owned, table=True):
    """A single-use sign-in link, or a browser's cookie. Its id is the digest of its token."""

    __tablename__ = "passes"

    member_id: str = Field(foreign_key="members.id", ondelete="CASCADE", index=True)
    kind: str  # "link" or "cookie"
    expires_at: datetime = Field(sa_type=Moment)


class AuditEntry(Row, table=True):
    """A request that changed something, or was forbidden to. It holds no body."""

    __tablename__ = "audit"
    __table_args__ = (Index("audit_by_org", "org_id", "id"),)

    # None for what the operator does to the whole installation.
    org_id: str | None = Field(default=None, foreign_key="organizations.id", ondelete="CASCADE")
    actor: str = Field(sa_type=Prose)  # a key's id, a member's id and email, or "operator"
    action: str  # the route's name
    target: str = Field(sa_type=Prose)
    status: int
    address: str


class ConfigValue(SQLModel, table=True):
    """A setting that the operator changes while the stack runs. See `config`."""

    __tablename__ = "config"

    name: str = Field(primary_key=True)
    source: str = Field(primary_key=True)  # "environment" or "saved"
    value: str  # for a secret, a digest: the secret itself is in Vault
    modified_at: datetime = Field(default_factory=now, sa_type=Moment)
