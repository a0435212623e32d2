"""The faults and warnings of one agent file, each with its place."""

from dataclasses import dataclass, field

from gofer_common import json_input
from gofer_common.agent_files import Fault

Path = tuple[str | int, ...]

_MOST = 100
_LONGEST = 1000


@dataclass
class Report:
    lines: dict[Path, int] = field(default_factory=dict)
    # How the file spelled each number and boolean, for the fields that want text: `1.10`.
    spelled: dict[Path, str] = field(default_factory=dict)
    aliases: dict[Path, Path] = field(default_factory=dict)  # where YAML's copies come from
    faults: list[Fault] = field(default_factory=list)
    warnings: list[Fault] = field(default_factory=list)

    def fault(self, path: Path, message: str, suggestion: str | None = None) -> None:
        self._add(self.faults, path, message, suggestion)

    def warn(self, path: Path, message: str, suggestion: str | None = None) -> None:
        self._add(self.warnings, path, message, suggestion)

    def line(self, path: Path) -> int | None:
        """Of `path`, or else of the nearest thing around it that the file holds."""
        around = (path[:length] for length in range(len(path), -1, -1))
        return next((self.lines[each] for each in around if each in self.lines), None)

    def spelling(self, path: Path) -> str | None:
        while path not in self.spelled:
            copied = next((n for n in range(len(path), 0, -1) if path[:n] in self.aliases), None)
            if copied is None:
                return None
            path = self.aliases[path[:copied]] + path[copied:]
        return self.spelled[path]

    def _add(self, found: list[Fault], path: Path, message: str, suggestion: str | None) -> None:
        entry = Fault(
            place=place(path)[:_LONGEST],
            line=self.line(path),
            message=message[:_LONGEST],
            suggestion=suggestion and suggestion[:_LONGEST],
        )
        if len(found) < _MOST and entry not in found:
            found.append(entry)
        elif len(found) == _MOST:
            found.append(Fault(place="", message=f"There are more than these {_MOST}."))


def place(path: Path) -> str:
    return json_input.place(path).removeprefix("$").removeprefix(".")
