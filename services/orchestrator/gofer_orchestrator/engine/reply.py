"""The model's reply to a step, checked as a whole before any of it is acted on."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, JsonValue, TypeAdapter

from gofer_common import data_schema
from gofer_common.contracts.actions import Action
from gofer_common.contracts.routine import Rule
from gofer_orchestrator.engine.job import Job
from gofer_orchestrator.model import FaultyReplyError

MAX_ACTIONS = 60

_as_list = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


class Declared(BaseModel):
    # Undeclared, a choice counts as the model's own judgement, and is never replayed.
    source: Rule | str = Field(default="page", alias="from")

    @property
    def rule(self) -> Rule | None:
        return self.source if isinstance(self.source, Rule) else None

    @property
    def derivable(self) -> bool:
        return self.rule is not None or self.source == "task"


class Move(Declared):
    action: Action
    repeatable: bool = False
    again: bool = False


class View(BaseModel, coerce_numbers_to_str=True):
    do: Literal["find", "read", "look"]
    text: str = ""
    part: int = Field(default=0, ge=0)


class Done(Declared):
    evidence: Annotated[list[Annotated[str, Field(max_length=500)]], _as_list] = Field(
        min_length=1, max_length=50
    )
    changed: bool = True
    data: JsonValue = None
    labels: dict[str, str] = {}
    code: str | None = None


class Stop(BaseModel):
    reason: str = Field(min_length=1)
    code: str | None = None


class Reply(BaseModel):
    note: str = ""
    moves: list[Move] = []
    then: View | Done | Stop | None = None


_ACTIONS = TypeAdapter(list[dict[str, Any]])


def read(raw: dict[str, Any], job: Job, elements: dict[str, str]) -> Reply:
    actions = _ACTIONS.validate_python(raw.get("actions") or ([raw] if "do" in raw else []))
    if not 0 < len(actions) <= MAX_ACTIONS:
        raise FaultyReplyError(f'"actions" must list 1 to {MAX_ACTIONS} actions')
    reply = Reply(note=str(raw.get("note") or "")[:1500])
    for given in actions:
        fields = {name: value for name, value in given.items() if value is not None}
        if fields.get("do") in ("find", "read", "look"):
            reply.then = View.model_validate(fields)
        elif fields.get("do") not in ("done", "stop"):
            reply.moves.append(_move(fields, job, elements))
            continue
        elif not reply.moves:  # after actions, the model hasn't yet seen what they did
            reply.then = _ending(fields, job)
        break
    return reply


def _move(fields: dict[str, Any], job: Job, elements: dict[str, str]) -> Move:
    move = Move.model_validate({**fields, "action": fields})
    action = move.action
    if job.kind == "extraction" and action.do not in ("scroll", "hover", "wait"):
        raise FaultyReplyError(f"this task only reads the page, so it can't {action.do}")
    if action.ref is not None:
        action.ref = action.ref.strip("[]")
        if action.ref not in elements:
            raise FaultyReplyError(f'the page shows no element with the ref "{action.ref}"')
    elif action.needs_element:
        raise FaultyReplyError(f'{action.do} needs a "ref"')
    return move


def _ending(fields: dict[str, Any], job: Job) -> Done | Stop:
    ending = (Done if fields["do"] == "done" else Stop).model_validate(fields)
    if ending.code and ending.code not in job.error_code_mapping:
        if job.error_code_mapping:
            raise FaultyReplyError(f'"code" must be one of {", ".join(job.error_code_mapping)}')
        ending.code = None
    if isinstance(ending, Done):
        ending.changed &= job.kind != "extraction"
        if isinstance(job.data_schema, str) and ending.data is None:
            raise FaultyReplyError('done needs "data"')
        if faults := data_schema.violations(job.data_schema, ending.data):
            raise FaultyReplyError(f'"data" breaks the schema: {"; ".join(faults[:5])}')
    return ending
