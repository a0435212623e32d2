"""Keys and settings."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from gofer_common.tables.base import Moment, Owned, now


class ApiKey(Owned, table=True):
    __tablename__ = "api_keys"

    key_hash: str = Field(unique=True)  # SHA-256; the vault keeps the key, to sign webhooks


class ConfigValue(SQLModel, table=True):
    """A setting that the operator changes while the stack runs. See `config`."""

    __tablename__ = "config"

    name: str = Field(primary_key=True)
    source: str = Field(primary_key=True)  # "environment" or "saved"
    value: str  # for a secret, a digest: the secret itself is in Vault
    modified_at: datetime = Field(default_factory=now, sa_type=Moment)
