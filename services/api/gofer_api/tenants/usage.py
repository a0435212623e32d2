"""What an organization's runs achieved, took and cost, day by day."""

import asyncio
from datetime import date, timedelta
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel
from sqlalchemy import Date, cast, func, select
from sqlmodel import col

from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_common.tables import BlockRun, ModelCall, Run, now

router = APIRouter(prefix="/usage", tags=["usage"])


class Day(BaseModel):
    day: date
    runs: int = 0  # that have ended
    completed: int = 0
    median_seconds: float | None = None  # of those completed
    model_calls: int = 0
    cost_usd: float = 0  # of the models with a known price
    saved_calls: int = 0
    saved_usd: float = 0


@router.get("")
async def get_usage(
    caller: Caller, platform: AppPlatform, days: Annotated[int, Query(ge=1, le=366)] = 30
) -> list[Day]:
    """In UTC, oldest first, for each day on which something ran."""
    since = now().replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=days - 1)

    def daily(table: type[Run | ModelCall | BlockRun], *wanted: Any, **sums: Any) -> Any:
        day = cast(func.timezone("UTC", table.created_at), Date).label("day")
        query = select(day, *(value.label(name) for name, value in sums.items())).group_by("day")
        return query.where(
            col(table.org_id) == caller.org_id, col(table.created_at) >= since, *wanted
        )

    done = col(Run.status) == "completed"
    seconds = func.extract("epoch", col(Run.finished_at) - col(Run.started_at))
    saved: Any = col(BlockRun.result)["saved"]
    queries = (
        daily(
            Run,
            col(Run.finished_at).is_not(None),
            runs=func.count(),
            completed=func.count().filter(done),
            median_seconds=func.percentile_cont(0.5).within_group(seconds).filter(done),
        ),
        daily(
            ModelCall,
            ~col(ModelCall.from_cache),
            model_calls=func.count(),
            cost_usd=func.sum(ModelCall.cost_usd),
        ),
        daily(
            BlockRun,
            ~col(BlockRun.kept),
            saved_calls=func.sum(saved["model_calls"].as_integer()),
            saved_usd=func.sum(saved["cost_usd"].as_float()),
        ),
    )
    by_day: dict[date, dict[str, Any]] = {}
    for found in await asyncio.gather(*map(platform.db.execute, queries)):
        for row in found.mappings():
            by_day.setdefault(row["day"], {}).update(
                (k, v) for k, v in row.items() if v is not None
            )
    return [Day(**by_day[day]) for day in sorted(by_day)]
