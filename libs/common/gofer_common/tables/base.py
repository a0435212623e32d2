"""What the tables have in common."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import JSON, DateTime, Dialect, Index, Text, TypeDecorator, text
from sqlmodel import Field, SQLModel


def now() -> datetime:
    return datetime.now(UTC)


def owing_webhooks(table: str) -> Index:
    owed = text("webhook_due_at IS NOT NULL")
    return Index(f"{table}_owing_webhooks", "webhook_due_at", postgresql_where=owed)


class Prose(TypeDecorator[str]):
    """Text from a page or a model, which may hold what PostgreSQL can't store."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "").encode(errors="replace").decode()


class Searched(TypeDecorator[Any]):
    """JSON that queries look into. PostgreSQL's operators fail on a NUL anywhere in it."""

    impl = JSON
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> Any:
        if isinstance(value, dict):
            return {key: self.process_bind_param(item, dialect) for key, item in value.items()}
        if isinstance(value, list):
            return [self.process_bind_param(item, dialect) for item in value]
        return value.replace("\0", "") if isinstance(value, str) else value


class Moment(DateTime):
    def __init__(self) -> None:
        super().__init__(timezone=True)


class Row(SQLModel):
    id: str = Field(primary_key=True)
    created_at: datetime = Field(default_factory=now, sa_type=Moment)


class Organization(Row, table=True):
    __tablename__ = "organizations"

    name: str = Field(unique=True)
    quotas: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)  # Quotas: those that are set
    deleted_at: datetime | None = Field(default=None, sa_type=Moment)  # until its data is gone


class Owned(Row):
    """Every query on these tables names the organization."""

    org_id: str = Field(foreign_key="organizations.id", ondelete="CASCADE")
