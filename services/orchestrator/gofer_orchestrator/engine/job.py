"""What the step loop is asked to do, and what it works with."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from pydantic import JsonValue

from gofer_common.contracts.routine import RoutineTask
from gofer_orchestrator.browser import Browser
from gofer_orchestrator.journal import Journal
from gofer_orchestrator.model import Model

if TYPE_CHECKING:
    from gofer_orchestrator.context import Context


@dataclass
class Job:
    goal: str
    url: str | None = None
    # What ends it: the model's confirmed "done", its first actions, a file, or its first answer.
    kind: Literal["task", "action", "download", "extraction"] = "task"
    data_schema: JsonValue = None
    error_code_mapping: dict[str, str] = field(default_factory=dict)
    max_steps: int = 10
    retries: int = 0
    replays: bool = True
    selector: str | None = None
    download_name: str | None = None
    download_timeout_s: float | None = None

    home: str | None = None  # the start page: `url`, or the page that was open
    logins: list[str] = field(default_factory=list)  # the names of their placeholders
    secret_lines: list[str] = field(default_factory=list)  # those placeholders, for the model
    files: list[str] = field(default_factory=list)

    @property
    def routine_task(self) -> RoutineTask:
        return RoutineTask(
            goal=f"{self.goal}\nSelector: {self.selector}" if self.selector else self.goal,
            url=self.home,
            kind=self.kind,
            data_schema=self.data_schema,
            error_code_mapping=self.error_code_mapping,
            logins=len(self.logins),
            files=self.files,
        )


@dataclass(frozen=True)
class Workbench:
    ctx: "Context"
    job: Job
    browser: Browser

    @property
    def model(self) -> Model:
        return self.ctx.model

    @property
    def journal(self) -> Journal:
        return self.ctx.journal
