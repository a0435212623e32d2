"""Schedules' times, as people type and read them."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

import tzlocal

from gofer import Firing, Gofer, Schedule, ScheduleSettings
from gofer_cli.client import naming
from gofer_cli.failure import Invalid

_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_SPAN = re.compile(r"(\d{1,9}) ?(d|days?|h|hours?|m|min|minutes?|s|seconds?)")


def settings(cron: str, every: str, at: str, zone: str) -> ScheduleSettings:
    if bool(cron) == bool(every or at):
        raise Invalid("Give --cron, or --every, or --at.")
    moment = _moment(at, zone) if at else None
    return ScheduleSettings(
        timezone=zone,
        cron_expression=cron or None,
        interval_seconds=_seconds(every) if every else None,
        first_fire_at=moment if every else None,
        run_at=None if every else moment,
    )


def own_zone() -> str:
    try:
        return tzlocal.get_localzone_name() or "UTC"
    except (LookupError, ValueError):
        raise Invalid("This machine's time zone has no name. Give --timezone.") from None


def find(client: Gofer, name: str) -> tuple[str, str]:
    """The agent's id and the schedule's. `name` may also be an id."""
    listed = {each.workflow_schedule_id: each for each in client.schedules.list()}
    names = {each_id: each.name for each_id, each in listed.items()}
    found = naming.id_of(name, names, "schedule", "`gofer schedule list`")
    return listed[found].workflow_permanent_id, found


def pattern(schedule: Schedule) -> str:
    if seconds := schedule.interval_seconds:
        unit = next(unit for unit, size in _UNITS.items() if seconds % size == 0)
        return f"every {seconds // _UNITS[unit]}{unit}"
    return f"{schedule.cron_expression or 'once'} ({schedule.timezone})"


def shown(moment: datetime, schedule: Schedule) -> str:
    return f"{moment.astimezone(ZoneInfo(schedule.timezone)):%a %Y-%m-%d %H:%M %Z}"


def next_run(schedule: Schedule) -> str:
    if schedule.next_run:
        return shown(schedule.next_run, schedule)
    over = schedule.dispatch_status not in (None, "pending")
    return f"none ({schedule.dispatch_status if over else 'disabled'})"


def outcome(firing: Firing | None) -> str:
    return f"{firing.outcome}: {firing.run_id or firing.reason}" if firing else ""


def _seconds(text: str) -> int:
    if not (span := _SPAN.fullmatch(text.strip().lower())):
        raise Invalid("Write --every as a number and a unit, such as 15m, 6h or 1d.")
    return int(span[1]) * _UNITS[span[2][0]]


def _moment(text: str, zone: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise Invalid('Write --at as a date and time, such as "2030-01-31 09:00".') from None
    try:
        return moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(zone))
    except (LookupError, ValueError, OSError):
        raise Invalid(f"There is no time zone {zone!r}. Use a name such as Europe/Paris.") from None
