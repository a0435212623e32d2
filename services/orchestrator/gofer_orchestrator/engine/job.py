"""What the step loop is asked to do, and what it works with."""

from dataclasses import dataclass, field

from pydantic import JsonValue

from gofer_common.contracts.routine import RoutineTask
from gofer_common.events import Event
from gofer_common.platform import Platform
from gofer_orchestrator.browser import Browser
from gofer_orchestrator.journal import Journal
from gofer_orchestrator.model import Model


@dataclass(frozen=True)
class Job:
    goal: str
    url: str | None = None
    data_schema: JsonValue = None
    error_code_mapping: dict[str, str] = field(default_factory=dict)
    max_steps: int = 25
    logins: dict[str, str] = field(default_factory=dict)  # placeholder name -> credential's name
    files: list[str] = field(default_factory=list)

    @property
    def routine_task(self) -> RoutineTask:
        return RoutineTask(
            goal=self.goal,
            url=self.url,
            data_schema=self.data_schema,
            error_code_mapping=self.error_code_mapping,
            logins=len(self.logins),
            files=self.files,
        )


@dataclass(frozen=True)
class Workbench:
    platform: Platform
    org_id: str
    run_id: str
    job: Job
    browser: Browser
    model: Model
    journal: Journal

    async def tell(self, text: str, thought: bool = False) -> None:
        event = Event(type="thought" if thought else "notice", run_id=self.run_id, text=text)
        await self.platform.announce(self.org_id, event)
