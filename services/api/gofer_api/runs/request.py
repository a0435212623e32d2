"""What a request to run a task and one to run an agent both hold."""

from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints, ValidationInfo, field_validator

from gofer_api.wire import Body, web_address
from gofer_common.contracts.agent import MAX_MINUTES, AskPerson
from gofer_common.contracts.browser_options import BrowserOptions
from gofer_common.contracts.budget import Budget
from gofer_common.tables import Run

Short = Annotated[str, StringConstraints(max_length=2000)]


class RunRequest(Body, BrowserOptions):
    title: Short | None = None
    browser_session_id: Short | None = None
    webhook_url: str | None = None
    totp_identifier: Short | None = Field(None, description="The name that pushed codes carry.")
    totp_url: str | None = Field(None, description="Asked for a one-time code.")
    run_with: Literal["agent", "code"] = Field("agent", description="Either replays a routine.")
    max_elapsed_time_minutes: int | None = Field(None, ge=1, le=MAX_MINUTES)

    budget: Budget | None = Field(
        None, description="Each cap replaces the agent's, or the default."
    )
    disable_cache: bool = Field(False, description="Don't replay a routine.")
    ask_person: AskPerson | None = Field(None, description="Pause when a person is needed.")
    headed: bool = Field(False, description="Show the browser on the worker's screen.")

    @field_validator("webhook_url", "totp_url")
    @classmethod
    def _receiver(cls, url: str, info: ValidationInfo) -> str | None:
        return web_address(url, str(info.field_name)) if url.strip() else None

    def limit(self, run: Run) -> None:
        """Write the caps that were asked for into the run's own copy of its agent."""
        agent = run.spec["agent"]
        if self.max_elapsed_time_minutes:
            agent["max_elapsed_time_minutes"] = self.max_elapsed_time_minutes
        if self.budget:
            agent["budget"] = self.budget.over(Budget(**agent["budget"] or {})).model_dump()

    @property
    def code_settings(self) -> dict[str, Any]:
        """Under the agent's names for them."""
        given = {"totp_identifier": self.totp_identifier, "totp_verification_url": self.totp_url}
        return {name: value for name, value in given.items() if value}
