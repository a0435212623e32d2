"""What the step loop is asked to do, and what it works with."""

from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING, Literal

from pydantic import JsonValue

from gofer_common import places
from gofer_common.contracts.agent import EngineName
from gofer_common.contracts.routine import RoutineTask
from gofer_common.page_text.writing import day_named
from gofer_common.tables import now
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
    kind: Literal["task", "action", "download", "extraction", "login"] = "task"
    engine: EngineName = "skyvern-3.0"
    data_schema: JsonValue = None
    error_code_mapping: dict[str, str] = field(default_factory=dict)
    max_steps: int = 10
    retries: int = 0
    replays: bool = True
    complete_if: str | None = None  # the author's criteria, which the goal's text holds too
    stop_if: str | None = None
    selector: str | None = None
    download_name: str | None = None
    download_timeout_s: float | None = None
    element_timeout_s: float | None = None
    only: tuple[str, ...] = ()  # the actions that may do it; unset, any
    on_given_page: bool = False  # a script's, whose same words may mean another thing elsewhere

    home: str | None = None  # the start page: `url`, or the page that was open
    logins: list[str] = field(default_factory=list)  # the names of their placeholders
    secret_lines: list[str] = field(default_factory=list)  # those placeholders, for the model
    files: list[str] = field(default_factory=list)
    skeleton: str = ""  # the goal with a slot for each input; unset, the goal
    inputs: dict[str, str] = field(default_factory=dict)
    written_url: str = ""  # `url` as its author wrote it; unset, `url`
    offers: list[str] = field(default_factory=list)  # further lines of the task's text
    today: date = field(default_factory=lambda: now().date())

    def __post_init__(self) -> None:
        self.skeleton = self.skeleton or self.goal
        self.written_url = self.written_url or self.url or ""

    @property
    def floats(self) -> bool:
        """Whether the start page may differ from run to run."""
        return bool(self.home) and (not self.url or "{" in self.written_url)

    def values_of(self, names: list[str]) -> dict[str, str]:
        """Of inputs, and of dates such as `today-1m`."""
        values = {name: self.inputs.get(name, day_named(name, self.today)) for name in names}
        return {name: value for name, value in values.items() if value is not None}

    @property
    def routine_task(self) -> RoutineTask:
        lines = [self.skeleton, self.selector and f"Selector: {self.selector}"]
        if self.on_given_page:
            lines.append(f"Page: {places.view(self.home or '')}")
        return RoutineTask(
            goal="\n".join(filter(None, lines)),
            url=places.origin(self.home or "") if self.floats else self.home,
            kind=self.kind,
            data_schema=self.data_schema,
            error_code_mapping=self.error_code_mapping,
            logins=len(self.logins),
            files=[name for name in self.files if name not in self.inputs.values()],
            inputs=sorted(self.inputs),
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
