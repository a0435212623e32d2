"""An organization's caps, and what counts against them."""

from datetime import date, datetime
from typing import Any

from sqlalchemy import JSON, BigInteger
from sqlmodel import Field, SQLModel

from gofer_common.tables.base import Moment, Owned


class OrgCaps(SQLModel, table=True):
    __tablename__ = "org_caps"

    org_id: str = Field(foreign_key="organizations.id", ondelete="CASCADE", primary_key=True)
    set_by: str = Field(primary_key=True)  # "operator" or "organization"
    caps: dict[str, Any] = Field(sa_type=JSON)  # an OrgBudget


class DailySpending(SQLModel, table=True):
    """The sums of a day's model calls and ended runs. They outlive the runs."""

    __tablename__ = "daily_spending"

    org_id: str = Field(foreign_key="organizations.id", ondelete="CASCADE", primary_key=True)
    day: date = Field(primary_key=True)
    cost_usd: float = 0
    own_cost_usd: float = 0  # the part that went to the organization's own models
    tokens: int = Field(default=0, sa_type=BigInteger)
    model_calls: int = 0
    runs: int = 0
    run_seconds: float = 0


class StoredBytes(SQLModel, table=True):
    """The size of an organization's artifacts. A trigger on their table keeps it."""

    __tablename__ = "stored_bytes"

    org_id: str = Field(foreign_key="organizations.id", ondelete="CASCADE", primary_key=True)
    size: int = Field(sa_type=BigInteger)


class BudgetHold(Owned, table=True):
    """A model call under way, with a generous guess at its size."""

    __tablename__ = "budget_holds"

    run_ids: list[str] = Field(sa_type=JSON)  # its run, and those that triggered that one
    tokens: int
    expires_at: datetime = Field(sa_type=Moment)  # renewed for as long as its gateway lives
