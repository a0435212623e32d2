"""When a schedule fires. The api shows these times, and Temporal is given the same ones.

Temporal's own cron would drop a 02:30 job on the day that the clocks go forward.
"""

import zoneinfo
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from functools import cache
from itertools import count, islice, pairwise, takewhile

from cronsim import CronSim, CronSimError

from gofer_common.errors import InvalidError
from gofer_common.tables import Schedule, now

LEAST_GAP = timedelta(minutes=5)
END = datetime(2100, 1, 1, tzinfo=UTC)  # of Temporal's calendars

_FIRINGS_CHECKED = 600  # over two days of the densest schedule
_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}

zones = cache(lambda: sorted(zoneinfo.available_timezones() - {"localtime", "Factory"}))


def after(schedule: Schedule, moment: datetime) -> Iterator[datetime]:
    """Its times later than `moment`, in UTC, whether or not it is enabled."""
    for time in takewhile(lambda time: time < END, _times(schedule, moment)):
        if time > moment:  # a change of the clocks can repeat a time, or give an earlier one
            yield (moment := time)


def upcoming(schedule: Schedule, most: int) -> list[datetime]:
    if schedule.due_at is None:
        return []
    return [schedule.due_at, *islice(after(schedule, max(schedule.due_at, now())), most - 1)]


def check_zone(name: str) -> str:
    """Returns the zone as IANA spells it."""
    spelled = {zone.lower(): zone for zone in zones()}
    if zone := spelled.get(name.strip().lower()):
        return str(zone)
    near = get_close_matches(name, zones(), 1)
    hint = f"Did you mean {near[0]}?" if near else "Use a name such as America/New_York."
    raise InvalidError(f"There is no time zone {name!r}. {hint}")


def check_cron(expression: str) -> None:
    try:
        times = list(islice(_cron(expression, now()), _FIRINGS_CHECKED))
    except (CronSimError, ValueError) as error:
        raise InvalidError(
            f"cron_expression is not valid ({error}). It has five fields: minute, hour, day of "
            "the month, month and day of the week, as in `30 2 * * MON-FRI`."
        ) from None
    if not times:
        raise InvalidError("cron_expression names a day that never comes.")
    for first, second in pairwise(times):
        if second - first < LEAST_GAP:
            raise InvalidError(
                f"cron_expression fires at {first:%H:%M} and again at {second:%H:%M}. "
                "Firings must be at least 5 minutes apart."
            )


def _cron(expression: str, start: datetime) -> Iterator[datetime]:
    expression = _SHORTHANDS.get(expression.strip().lower(), expression)
    if len(expression.split()) != 5:
        raise CronSimError("Wrong number of fields")
    return CronSim(expression.replace("?", "*"), start)


def _times(schedule: Schedule, start: datetime) -> Iterator[datetime]:
    if schedule.cron_expression:
        local = start.astimezone(zoneinfo.ZoneInfo(schedule.timezone))
        yield from (time.astimezone(UTC) for time in _cron(schedule.cron_expression, local))
    elif schedule.interval_seconds and (first := schedule.first_fire_at):
        step = timedelta(seconds=schedule.interval_seconds)
        yield from (first + step * n for n in count(max(0, (start - first) // step)))
    elif schedule.run_at:
        yield schedule.run_at
