"""What a suite is."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from gofer import Gofer, Run


class Verdict(BaseModel):
    passed: bool | None  # None if the check itself could not be made
    reason: str
    reward: float | None = None
    # The site took a wrong answer as it takes a right one, so "completed" matched the page.
    accepted: bool = False


@dataclass(frozen=True)
class Ended:
    """A run that is over, with its files on disk."""

    client: Gofer
    run: Run
    downloads: list[Path]
    last_screenshot: Path | None


@dataclass(frozen=True)
class Case:
    goal: str
    url: str
    check: Callable[[Ended], Verdict]
    schema: dict[str, Any] | None = None
    login: tuple[str, str] | None = field(default=None, repr=False)
    files: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Suite:
    name: str
    method: str  # how it is scored, for the report
    # Each starts what its case needs, fresh, and stops it afterwards.
    tasks: Mapping[str, Callable[[], AbstractContextManager[Case]]]
    local: bool = True  # its sites are served from this machine
