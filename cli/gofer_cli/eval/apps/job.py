"""A job in an app, and its check against the app's records."""

import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gofer_cli.eval.suite import Ended, Verdict

Records = dict[str, dict[str, Any]]  # by a name such as "user ada"


@dataclass(frozen=True)
class Job:
    goal: str
    # The fields to change in each record, or None to delete it. All else must stay as it was.
    changes: Callable[[Records], Mapping[str, dict[str, Any] | None]] = lambda _: {}
    # For an answer or a download: what the records say, and what the run gave.
    wanted: Callable[[Records], Any] = lambda _: None
    given: Callable[[Ended], Any] = lambda _: None
    schema: dict[str, Any] | None = None
    files: Mapping[str, str] = field(default_factory=dict)

    def differences(self, before: Records, after: Records) -> list[str]:
        expected: dict[str, dict[str, Any] | None] = dict(before)
        for name, change in self.changes(before).items():
            expected[name] = None if change is None else before.get(name, {}) | change
        return [
            _difference(name, expected.get(name), after.get(name))
            for name in sorted(expected.keys() | after.keys())
            if expected.get(name) != after.get(name)
        ]

    def verdict(self, before: Records, after: Records, ended: Ended) -> Verdict:
        faults = self.differences(before, after)
        if (given := self.given(ended)) != (wanted := self.wanted(before)):
            faults.append(f"The run gave {given!r:.300}, and the app has {wanted!r:.300}.")
        return Verdict(passed=not faults, reason=" ".join(faults[:8]) or "The app's data agrees.")


@dataclass(frozen=True)
class App:
    name: str  # also of its script in launchers/
    start: str
    records: Callable[[Path], Records]
    jobs: Mapping[str, Job]


def rows(database: Path, query: str, *values: Any) -> list[dict[str, Any]]:
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute(query, values)]


def names(database: Path, query: str, *values: Any) -> set[Any]:
    """The first column."""
    return {next(iter(row.values())) for row in rows(database, query, *values)}


def list_of(key: str) -> dict[str, Any]:
    texts = {"type": "array", "items": {"type": "string"}}
    return {"type": "object", "properties": {key: texts}, "required": [key]}


def _difference(name: str, expected: dict[str, Any] | None, found: dict[str, Any] | None) -> str:
    if expected is None or found is None:
        return f"{name} is missing." if found is None else f"{name} should not exist."
    wrong = [key for key in found if found[key] != expected.get(key)]
    details = (f"{key} is {found[key]!r}, not {expected.get(key)!r}" for key in wrong)
    return f"{name}: {'; '.join(details)}."
