"""Caps on what a run or an organization may spend."""

from typing import Annotated, Self

from pydantic import BaseModel, Field

Amount = Annotated[float | None, Field(ge=0, le=1e9, allow_inf_nan=False)]
Count = Annotated[int | None, Field(ge=0, le=10**15)]


class Budget(BaseModel, extra="forbid"):
    """No model is called once one of these is reached. One that is unset has its default."""

    max_cost_usd: Amount = None
    max_tokens: Count = None
    max_model_calls: Count = None

    def over(self, other: Self) -> Self:
        """These caps, and the other's where these are unset."""
        return other.model_copy(update=self.model_dump(exclude_none=True))


class PeriodBudget(Budget):
    max_minutes: Amount = None  # of runs, from start to end


class OrgBudget(BaseModel, extra="forbid"):
    """For each calendar day and month, in UTC."""

    day: PeriodBudget = PeriodBudget()
    month: PeriodBudget = PeriodBudget()


RUN_DEFAULT = Budget(max_cost_usd=10, max_tokens=5_000_000, max_model_calls=2000)
ORG_DEFAULT = OrgBudget(
    day=PeriodBudget(max_cost_usd=100, max_tokens=50_000_000, max_model_calls=20_000),
    month=PeriodBudget(max_cost_usd=1000, max_tokens=500_000_000, max_model_calls=200_000),
)
# A model with no known price counts at this one, so that a cap on money binds it too.
ASSUMED_USD_PER_TOKEN = 2e-6
