"""Every table. A change here needs a migration; a test compares the two."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import JSON, BigInteger, DateTime, Dialect, Index, Text, TypeDecorator, text
from sqlmodel import Field, SQLModel


def now() -> datetime:
    return datetime.now(UTC)


class Prose(TypeDecorator[str]):
    """Text from a page or a model, which may hold what PostgreSQL can't store."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "").encode(errors="replace").decode()


class Moment(DateTime):
    def __init__(self) -> None:
        super().__init__(timezone=True)


class Row(SQLModel):
    id: str = Field(primary_key=True)
    created_at: datetime = Field(default_factory=now, sa_type=Moment)


class Organization(Row, table=True):
    __tablename__ = "organizations"

    name: str = Field(unique=True)


class Owned(Row):
    """Every query on these tables names the organization."""

    org_id: str = Field(foreign_key="organizations.id", ondelete="CASCADE")


class ApiKey(Owned, table=True):
    __tablename__ = "api_keys"

    key_hash: str = Field(unique=True)  # SHA-256; the vault keeps the key, to sign webhooks


class Credential(Owned, table=True):
    """What may be shown of a credential. Its secret fields are in Vault."""

    __tablename__ = "credentials"
    __table_args__ = (Index("credentials_by_org", "org_id", "id"),)

    name: str
    kind: str = "password"
    username: str
    origins: list[str] = Field(default_factory=list, sa_type=JSON)


class Run(Owned, table=True):
    __tablename__ = "runs"
    __table_args__ = (
        Index("runs_by_org", "org_id", "id"),
        Index("runs_open", "created_at", postgresql_where=text("finished_at IS NULL")),
    )

    run_type: str
    title: str = Field(sa_type=Prose)
    status: str = "queued"
    request: dict[str, Any] = Field(sa_type=JSON)  # as the caller sent it, echoed as run_request
    definition: dict[str, Any] = Field(sa_type=JSON)  # an AgentDefinition
    credential_ids: list[str] = Field(default_factory=list, sa_type=JSON)  # granted to this run
    trusted_urls: list[str] = Field(default_factory=list, sa_type=JSON)  # written by the caller
    api_key_id: str | None = None  # signs the webhook
    webhook_url: str | None = None
    traceparent: str = ""

    output: Any = Field(default=None, sa_type=JSON, nullable=True)
    failure_reason: str | None = Field(default=None, sa_type=Prose)
    failure_category: str | None = None
    errors: list[dict[str, Any]] = Field(default_factory=list, sa_type=JSON)

    modified_at: datetime = Field(default_factory=now, sa_type=Moment)
    started_at: datetime | None = Field(default=None, sa_type=Moment)
    cancel_requested_at: datetime | None = Field(default=None, sa_type=Moment)
    finished_at: datetime | None = Field(default=None, sa_type=Moment)


class OfRun(Owned):
    run_id: str = Field(foreign_key="runs.id", ondelete="CASCADE", index=True)


class BlockRun(OfRun, table=True):
    __tablename__ = "block_runs"

    label: str
    block_type: str
    epoch: int = 0  # raised by each attempt; older attempts are refused
    status: str = "running"
    result: dict[str, Any] | None = Field(default=None, sa_type=JSON)  # a BlockResult
    modified_at: datetime = Field(default_factory=now, sa_type=Moment)


class JournalEntry(OfRun, table=True):
    """One action: its intent is written before it runs, and its outcome after."""

    __tablename__ = "journal"

    block_run_id: str = Field(foreign_key="block_runs.id", ondelete="CASCADE", index=True)
    epoch: int
    position: int  # within the block run, from 1
    step: int  # the model reply that it came from; 0 when replayed
    kind: str  # an action's `do`, or "done" or "stop"
    summary: str = Field(sa_type=Prose)  # one line, for people and the model
    reasoning: str = Field(default="", sa_type=Prose)
    replayed: bool = False
    may_commit: bool = False
    state: str = "intended"  # then "done", "failed" or "unknown"
    committed: bool = False
    outcome: dict[str, Any] | None = Field(default=None, sa_type=JSON)  # an Outcome


class ModelCall(OfRun, table=True):
    __tablename__ = "model_calls"

    purpose: str
    model: str
    input_tokens: int = 0
    cached_input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None  # None when the model has no known price
    seconds: float = 0
    from_cache: bool = False


class CachedReply(Owned, table=True):
    """The reply to a pure model call. The id is a hash of the organization, route and request."""

    __tablename__ = "cached_replies"

    model: str
    content: str = Field(sa_type=Prose)


class Artifact(Owned, table=True):
    """A stored file. The row is written after the object, so a listed file can be read."""

    __tablename__ = "artifacts"

    run_id: str | None = Field(default=None, foreign_key="runs.id", ondelete="CASCADE", index=True)
    action_id: str | None = None  # the journal entry that it shows or came from
    kind: str  # an ArtifactKind
    key: str
    filename: str = Field(sa_type=Prose)
    content_type: str
    size: int = Field(sa_type=BigInteger)
    sha256: str


class RoutineVersion(Owned, table=True):
    """Only `status` ever changes."""

    __tablename__ = "routines"
    __table_args__ = (Index("routine_versions", "org_id", "key", "version", unique=True),)

    key: str  # RoutineTask.key
    version: int
    status: str  # "active", "held" or "superseded"
    held_because: str | None = Field(default=None, sa_type=Prose)
    body: dict[str, Any] = Field(sa_type=JSON)  # a Routine
    source_run_id: str | None = None  # None when imported


class BrowserSession(OfRun, table=True):
    __tablename__ = "browser_sessions"

    worker_id: str
    lease_until: datetime = Field(sa_type=Moment)
    closed_at: datetime | None = Field(default=None, sa_type=Moment)


class WebhookAttempt(OfRun, table=True):
    __tablename__ = "webhook_attempts"

    url: str
    status_code: int | None = None
    error: str | None = Field(default=None, sa_type=Prose)


class ConfigValue(SQLModel, table=True):
    """A setting that the operator changes while the stack runs. See `config`."""

    __tablename__ = "config"

    name: str = Field(primary_key=True)
    source: str = Field(primary_key=True)  # "environment" or "saved"
    value: str  # for a secret, a digest: the secret itself is in Vault
    modified_at: datetime = Field(default_factory=now, sa_type=Moment)
