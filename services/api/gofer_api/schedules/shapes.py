"""A schedule as it is sent, and as it is read."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Self

from pydantic import AwareDatetime, BaseModel, Field, JsonValue, field_validator, model_validator
from sqlalchemy.dialects.postgresql import distinct_on
from sqlmodel import col

from gofer_api.wire import Body
from gofer_common import timetable
from gofer_common.db import Database, owned
from gofer_common.errors import InvalidError
from gofer_common.tables import Firing, Schedule, now

_NOTICE = timedelta(seconds=60)
_TIMING = {"timezone", "cron_expression", "interval_seconds", "first_fire_at", "run_at"}


class ScheduleRequest(Body):
    """Has one of `cron_expression`, `interval_seconds` and `run_at`."""

    timezone: str = Field(max_length=100, description="An IANA name, such as Europe/Paris.")
    cron_expression: str | None = Field(None, min_length=1, max_length=500)
    interval_seconds: int | None = Field(None, ge=300, le=10**9)
    first_fire_at: AwareDatetime | None = Field(None, description="Unset, after one interval.")
    run_at: AwareDatetime | None = None
    enabled: bool | None = Field(None, description="Unset, true; an update keeps it as it is.")
    parameters: dict[str, JsonValue] = Field({}, description="The agent's inputs, by key.")
    name: str | None = Field(None, max_length=200)
    description: str | None = Field(None, max_length=2000)

    @field_validator("timezone")
    @classmethod
    def _zone(cls, name: str) -> str:
        return timetable.check_zone(name)

    @field_validator("first_fire_at", "run_at")
    @classmethod
    def _in_whole_seconds(cls, time: datetime) -> datetime:
        if not 2000 <= time.year < timetable.END.year - 1:
            raise InvalidError(f"The year {time.year} is outside the range of schedules.")
        return time.astimezone(UTC).replace(microsecond=0)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(map(bool, (self.cron_expression, self.interval_seconds, self.run_at))) != 1:
            raise InvalidError("Give exactly one of cron_expression, interval_seconds and run_at.")
        if self.first_fire_at and not self.interval_seconds:
            raise InvalidError("first_fire_at goes only with interval_seconds.")
        return self

    def write_to(self, row: Schedule) -> None:
        before = row.model_dump(include={*_TIMING, "enabled"})
        if self.run_at and self.run_at != row.run_at and self.run_at < now() + _NOTICE:
            raise InvalidError("run_at must be at least 60 seconds in the future.")
        first = self.first_fire_at
        if first and first != row.first_fire_at and first <= now():
            raise InvalidError("first_fire_at must be in the future.")
        if self.interval_seconds and not first:
            first = now().replace(microsecond=0) + timedelta(seconds=self.interval_seconds)
            first = row.first_fire_at if self.interval_seconds == row.interval_seconds else first
        row.sqlmodel_update(self.model_dump(exclude={"enabled"}) | {"first_fire_at": first})
        row.dispatch_status = "pending" if self.run_at else None
        row.enabled = row.enabled if self.enabled is None else self.enabled
        if before != row.model_dump(include=set(before)):  # else a firing that is due stays due
            plan(row)


def plan(row: Schedule) -> None:
    """What was due while it was disabled is not made up."""
    row.due_at = next(timetable.after(row, now()), None) if row.enabled else None
    if row.enabled and row.run_at and not row.due_at:
        raise InvalidError("run_at has passed. Update the schedule with a later one.")


class FiringView(BaseModel):
    due_at: datetime
    outcome: str = Field(description="started, skipped, missed or failed")
    reason: str | None
    run_id: str | None


class ScheduleView(BaseModel):
    workflow_schedule_id: str
    organization_id: str
    workflow_permanent_id: str
    name: str | None
    description: str | None
    parameters: dict[str, JsonValue]
    timezone: str
    cron_expression: str | None
    interval_seconds: int | None
    first_fire_at: datetime | None
    run_at: datetime | None
    enabled: bool
    dispatch_status: str | None
    workflow_run_id: str | None
    next_run: datetime | None
    last_firing: FiringView | None
    created_at: datetime
    modified_at: datetime


class ScheduleReply(BaseModel):
    schedule: ScheduleView
    next_runs: list[datetime]


class AgentSchedules(BaseModel):
    schedules: list[ScheduleView]


class TitledSchedule(ScheduleView):
    workflow_title: str


class AllSchedules(BaseModel):
    schedules: list[TitledSchedule]
    total_count: int
    page: int
    page_size: int


async def views(db: Database, org_id: str, rows: Sequence[Schedule]) -> list[ScheduleView]:
    latest = await db.all(
        owned(Firing, org_id)
        .where(col(Firing.schedule_id).in_([row.id for row in rows]))
        .ext(distinct_on(col(Firing.schedule_id)))
        .order_by(col(Firing.schedule_id), col(Firing.due_at).desc())
    )
    last = {each.schedule_id: FiringView(**each.model_dump()) for each in latest}
    return [
        ScheduleView(
            workflow_schedule_id=row.id,
            organization_id=org_id,
            workflow_permanent_id=row.agent_id,
            workflow_run_id=row.run_id,
            next_run=row.due_at,
            last_firing=last.get(row.id),
            **row.model_dump(),
        )
        for row in rows
    ]


async def reply(db: Database, row: Schedule) -> ScheduleReply:
    [view] = await views(db, row.org_id, [row])
    return ScheduleReply(schedule=view, next_runs=timetable.upcoming(row, 5))
