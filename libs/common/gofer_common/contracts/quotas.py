"""What the operator allows an organization."""

from typing import Annotated

from pydantic import BaseModel, Field

Count = Annotated[int, Field(ge=0, le=10**9)]
Days = Annotated[int, Field(ge=1, le=36_500)]


class Quotas(BaseModel, extra="forbid"):
    """Null is no limit."""

    concurrent_runs: Count = Field(50, description="Further runs stay queued.")
    queued_runs: Count = Field(10_000, description="Further runs are refused.")
    browsers: Count | None = Field(None, description="Held by its runs at once. Others wait.")
    sessions: Count = Field(50, description="Browser sessions that are kept open.")
    requests_per_minute: Annotated[Count, Field(ge=1)] = Field(12_000, description="For each api.")
    storage_mb: Count | None = Field(None, description="Of files, pictures and recordings.")
    monthly_spend_usd: Annotated[float, Field(ge=0, le=1e9)] | None = Field(
        None, description="On the operator's models. Further runs are refused."
    )
    retention_days: Days | None = Field(None, description="Ended runs are then deleted.")
    audit_days: Days | None = Field(None, description="Audit entries are then deleted.")
