"""The caps in force for an organization or a run, each with how much of it is used."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Select, func, literal, select
from sqlalchemy.dialects.postgresql import Insert, insert
from sqlalchemy.ext.asyncio import AsyncConnection
from sqlmodel import col

from gofer_common.contracts.budget import (
    ASSUMED_USD_PER_TOKEN,
    ORG_DEFAULT,
    RUN_DEFAULT,
    Budget,
    OrgBudget,
)
from gofer_common.tables import DailySpending, ModelCall, OrgCaps, Run, now

Setter = Literal["operator", "organization"]
MEASURES = ("cost_usd", "tokens", "model_calls")
_FLAGS = {"cost_usd": "cost", "model_calls": "calls"}


@dataclass(frozen=True)
class Cap:
    scope: str  # "day", "month" or a run's id
    measure: str  # one of MEASURES, or "minutes"
    limit: float
    used: float
    set_by: Setter | None = None  # None for a run's

    @property
    def is_reached(self) -> bool:
        return round(self.used, 9) >= self.limit

    def amount(self, value: float) -> str:
        number = f"{value:,.6f}".rstrip("0").rstrip(".")
        unit = self.measure.replace("_", " ")
        return f"${number}" if self.measure == "cost_usd" else f"{number} {unit}"

    def refusal(self) -> str:
        flag = f"--max-{_FLAGS.get(self.measure, self.measure)}"
        reached = f"cap of {self.amount(self.limit)}"
        if self.set_by is None:
            return (
                f"Run {self.scope} reached its {reached}, having used {self.amount(self.used)}. "
                f"Raise budget.max_{self.measure} in the request or the agent, or pass {flag}."
            )
        command = f"gofer budget set {self.scope} {flag} N"
        remedy = {
            "operator": f"have the operator raise it: `{command} --org NAME`",
            "organization": f"raise it: `{command}`",
        }
        return (
            f"The organization reached its {reached} a {self.scope} "
            f"({self.scope}.max_{self.measure}). Wait for the next {self.scope} (UTC), or "
            f"{remedy[self.set_by]}."
        )


async def settings(connection: AsyncConnection, org_id: str) -> dict[Setter, OrgBudget]:
    """As each was set: without the defaults."""
    query = select(col(OrgCaps.set_by), col(OrgCaps.caps)).where(col(OrgCaps.org_id) == org_id)
    stored = {row.set_by: row.caps for row in await connection.execute(query)}
    setters: tuple[Setter, ...] = ("operator", "organization")
    return {setter: OrgBudget.model_validate(stored.get(setter, {})) for setter in setters}


def ceiling(operators: OrgBudget) -> OrgBudget:
    return OrgBudget(**{name: caps.over(getattr(ORG_DEFAULT, name)) for name, caps in operators})


async def of_organization(connection: AsyncConnection, org_id: str) -> list[Cap]:
    chosen = await settings(connection, org_id)
    today = now().replace(hour=0, minute=0, second=0, microsecond=0)
    days = select(DailySpending).where(
        col(DailySpending.org_id) == org_id, col(DailySpending.day) >= today.replace(day=1).date()
    )
    spent = (await connection.execute(days)).all()
    caps = []
    for period, since in (("day", today), ("month", today.replace(day=1))):
        for name, highest in getattr(ceiling(chosen["operator"]), period):
            own = getattr(getattr(chosen["organization"], period), name)
            is_own = own is not None and (highest is None or own < highest)
            limit, measure = own if is_own else highest, name.removeprefix("max_")
            if limit is None:
                continue
            column = "run_seconds" if measure == "minutes" else measure
            used = sum(getattr(row, column) for row in spent if row.day >= since.date())
            if measure == "minutes":
                used = (used + float(await connection.scalar(_open_seconds(org_id)) or 0)) / 60
            caps.append(Cap(period, measure, limit, used, "organization" if is_own else "operator"))
    return caps


async def of_run(connection: AsyncConnection, org_id: str, run_id: str | None) -> list[Cap]:
    """Its own, and those of the runs that triggered it. Each counts all the runs below it."""
    caps = []
    while run_id:
        query = select(col(Run.parent_run_id), col(Run.spec)["agent"]["budget"])
        mine = query.where(col(Run.org_id) == org_id, col(Run.id) == run_id)
        parent_id, chosen = (await connection.execute(mine)).one()
        budget = Budget.model_validate(chosen or {}).over(RUN_DEFAULT)
        spent = (await connection.execute(_spent_under(org_id, run_id))).one()
        for measure, used in zip(MEASURES, spent, strict=True):
            caps.append(Cap(run_id, measure, getattr(budget, f"max_{measure}"), used or 0))
        run_id = parent_id
    return caps


async def tightest_on_time(connection: AsyncConnection, org_id: str) -> Cap | None:
    caps = [cap for cap in await of_organization(connection, org_id) if cap.measure == "minutes"]
    return min(caps, key=lambda cap: cap.limit - cap.used, default=None)


def add_to_today(org_id: str, **amounts: float) -> Insert:
    row = DailySpending.model_validate({"org_id": org_id, "day": now().date(), **amounts})
    sums = {name: getattr(DailySpending, name) + value for name, value in amounts.items()}
    first = insert(DailySpending).values(row.model_dump())
    return first.on_conflict_do_update(None, ["org_id", "day"], set_=sums)


def _spent_under(org_id: str, run_id: str) -> Select[float, int, int]:
    family = select(literal(run_id).label("id")).cte(recursive=True)
    family = family.union_all(select(col(Run.id)).where(col(Run.parent_run_id) == family.c.id))
    tokens = col(ModelCall.input_tokens) + col(ModelCall.output_tokens)
    cost = func.coalesce(col(ModelCall.cost_usd), tokens * ASSUMED_USD_PER_TOKEN)
    return select(func.sum(cost), func.sum(tokens), func.count()).where(
        col(ModelCall.org_id) == org_id,
        col(ModelCall.run_id).in_(select(family.c.id)),
        ~col(ModelCall.from_cache),
    )


def _open_seconds(org_id: str) -> Select[int]:
    lasted = func.extract("epoch", now() - col(Run.started_at))
    return select(func.sum(lasted)).where(col(Run.org_id) == org_id, col(Run.finished_at).is_(None))
