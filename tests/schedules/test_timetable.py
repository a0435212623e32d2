from datetime import datetime
from itertools import islice

import pytest

from gofer_common import timetable
from gofer_common.errors import InvalidError
from gofer_common.tables import Schedule


@pytest.mark.parametrize(
    ("cron", "start", "expected"),
    [
        ("30 2 * * *", "03-30T00:00", ["03-30T01:30", "03-31T01:00", "04-01T00:30"]),
        ("0,30 2 * * *", "03-31T00:00", ["03-31T01:00", "04-01T00:00", "04-01T00:30"]),
        ("30 2 * * *", "10-26T00:00", ["10-26T00:30", "10-27T00:30", "10-28T01:30"]),
        ("30 2 * * *", "10-27T00:30", ["10-28T01:30"]),
        ("30 2 * * *", "10-27T01:10", ["10-28T01:30"]),  # asked in the repeated hour
        ("@hourly", "10-26T23:30", ["10-27T00:00", "10-27T01:00", "10-27T02:00"]),
    ],
)
def test_the_days_when_paris_changes_its_clocks(cron, start, expected):
    schedule = Schedule(cron_expression=cron, timezone="Europe/Paris")
    times = timetable.after(schedule, datetime.fromisoformat(f"2030-{start}Z"))
    assert [f"{time:%m-%dT%H:%M}" for time in islice(times, len(expected))] == expected


@pytest.mark.parametrize(
    ("cron", "fault"),
    [
        ("* * * * *", "5 minutes"),
        ("*/7 * * * *", "5 minutes"),  # :56 and :00
        ("0,58 0,23 1,31 * *", "5 minutes"),
        ("0 0 30 2 *", "not valid"),
        ("0 0 0 * * *", "five fields"),
        ("daily", "five fields"),
    ],
)
def test_refused_expressions(cron, fault):
    with pytest.raises(InvalidError, match=fault):
        timetable.check_cron(cron)
