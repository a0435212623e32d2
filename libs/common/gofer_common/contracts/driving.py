"""A caller drives a session step by step, through a run that waits for its commands.

They go to the session's id, which that run answers to for as long as it has the browser.
"""

from typing import Any, Literal, get_args

from pydantic import Field, JsonValue

from gofer_common.bus import Message, Method, Request
from gofer_common.contracts.actions import Action, AnyAction

BLOCK = "driven"
IDLE_MINUTES = 10
MAX_STEPS = 60
ACTIONS: dict[str, Any] = {each.model_fields["do"].default: each for each in get_args(AnyAction)}

Ending = Literal["released", "idle", "gave_way", "session_ended"]


class Looking(Message):
    find: str = Field("", max_length=500, description="Only the lines that hold this text.")
    part: int = Field(0, ge=0, le=10_000, description="From 1: that part of a folded page.")
    whole: bool = Field(False, description="Unfolded, and with the addresses of links.")
    screenshot: bool = False


class Look(Looking, Request):
    pass


class Step(Message):
    action: Action
    repeatable: bool = False
    again: bool = False


class Steer(Request):
    observation_id: str
    steps: list[Step]


class StepResult(Message):
    text: str = Field(description="The action and what came of it, in a line.")
    error: str | None
    committed: bool = Field(description="It sent something to the site.")


class Sight(Message):
    run_id: str = Field(description="Its timeline and recording hold what was done.")
    observation_id: str = Field(description="What the next `act` names.")
    url: str
    text: str = Field(description="A line for each control, with its [ref]. Secrets are masked.")
    folded: bool
    screenshot_id: str | None = Field(description="An artifact.")
    offers: list[str] = Field(description="The placeholders and files that actions may use.")
    results: list[StepResult] = Field([], description="Up to the first action that failed.")
    downloaded_files: list[dict[str, JsonValue]] = []  # by those actions


READY = Method("orchestrator", "driven_ready", Request, Message)
LOOK = Method("orchestrator", "driven_look", Look, Sight, timeout_s=1020)
STEER = Method("orchestrator", "driven_steer", Steer, Sight, timeout_s=3600)
RELEASE = Method("orchestrator", "driven_release", Request, Message)
