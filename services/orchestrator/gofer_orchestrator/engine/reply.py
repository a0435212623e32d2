"""The model's reply to a step, checked as a whole before any of it is acted on."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, JsonValue, TypeAdapter

from gofer_common import data_schema
from gofer_common.contracts.actions import Action
from gofer_common.contracts.routine import Rule
from gofer_common.page_text.lists import leaves
from gofer_orchestrator.engine.collected import Built, Collected
from gofer_orchestrator.engine.job import Job
from gofer_orchestrator.model import FaultyReplyError

MAX_ACTIONS = 60
_READS = ("scroll", "hover", "wait", "collect")

_as_list = BeforeValidator(lambda value: [value] if isinstance(value, str | dict) else value)


def _by_path(labels: JsonValue) -> dict[str, JsonValue]:
    """They may be nested as the data is, or be one label for a bare value."""
    found: dict[str, JsonValue] = {}
    for path, label in leaves(labels):
        name = ".".join(path).replace("[]", "").strip(".")
        if isinstance(label, list) and label:
            found |= _by_path({name: label[0]})
        elif isinstance(label, str):
            found[name] = label
    return found


class Declared(BaseModel):
    # Undeclared, a choice counts as the model's own judgement, and is never replayed.
    sources: Annotated[list[Rule | str], _as_list] = Field(default=["page"], alias="from")
    inputs: list[str] = Field(default=[], exclude=True)  # those of its sources that are inputs

    @property
    def rule(self) -> Rule | None:
        return next((each for each in self.sources if isinstance(each, Rule)), None)

    @property
    def derivable(self) -> bool:
        known = ("task", *self.inputs)
        return bool(self.sources) and all(isinstance(s, Rule) or s in known for s in self.sources)

    def find_inputs(self, job: Job) -> None:
        names = [each for each in self.sources if isinstance(each, str)]
        self.inputs = list(job.values_of(names))
        # A model may name a credential by its placeholder.
        logins = [each for each in names if each.strip("{}").partition(".")[0] in job.logins]
        self.sources = ["task" if each in logins else each for each in self.sources]


class Move(Declared):
    action: Action
    repeatable: bool = False
    again: bool = False
    aside: bool = False


class View(BaseModel, coerce_numbers_to_str=True):
    do: Literal["find", "read", "look"]
    text: str = ""
    part: int = Field(default=0, ge=0)


class Done(Declared, coerce_numbers_to_str=True):
    evidence: Annotated[list[Annotated[str, Field(max_length=500)]], _as_list] = Field(
        min_length=1, max_length=50
    )
    changed: bool = True
    data: JsonValue = None
    labels: Annotated[dict[str, str], BeforeValidator(_by_path)] = {}
    where: dict[str, str] = {}
    built: Built = Field(default_factory=Built, exclude=True)
    code: str | None = None


class Stop(BaseModel):
    reason: str = Field(min_length=1)
    code: str | None = None


class Ask(BaseModel):
    do: Literal["ask"]
    question: str = Field(min_length=1, max_length=2000)


class Handback(BaseModel):
    """To the routine at one of its steps, or to the Login block."""

    do: Literal["resume", "sign_in"]
    step: int = 0


class Reply(BaseModel):
    note: str = ""
    moves: list[Move] = []
    plan: Annotated[list[str], _as_list] | None = None
    unused: Annotated[list[str], _as_list] = []
    then: View | Done | Stop | Ask | Handback | None = None


_LAST: dict[str, type[View | Ask | Handback]] = {
    **dict.fromkeys(("find", "read", "look"), View),
    **dict.fromkeys(("resume", "sign_in"), Handback),
    "ask": Ask,
}
_ACTIONS = TypeAdapter(list[dict[str, Any]])


def read(raw: dict[str, Any], job: Job, elements: dict[str, str], lists: Collected) -> Reply:
    actions = _ACTIONS.validate_python(raw.get("actions") or ([raw] if "do" in raw else []))
    if not 0 < len(actions) <= MAX_ACTIONS:
        raise FaultyReplyError(f'"actions" must list 1 to {MAX_ACTIONS} actions')
    reply = Reply(
        note=str(raw.get("note") or "")[:1500], plan=raw.get("plan"), unused=raw.get("unused") or []
    )
    for given in actions:
        fields = {name: value for name, value in given.items() if value is not None}
        if kind := _LAST.get(str(fields.get("do"))):
            reply.then = kind.model_validate(fields)
        elif fields.get("do") not in ("done", "stop"):
            reply.moves.append(_move(fields, job, elements))
            continue
        elif not reply.moves:  # after actions, the model hasn't yet seen what they did
            reply.then = _ending(fields, job, lists)
        break
    return reply


def _move(fields: dict[str, Any], job: Job, elements: dict[str, str]) -> Move:
    move = Move.model_validate({**fields, "action": fields})
    move.find_inputs(job)
    action = move.action
    move.aside &= action.do == "click"
    move.repeatable |= move.aside or job.kind == "login"
    if job.kind == "extraction" and not (move.aside or action.do in _READS):
        raise FaultyReplyError(f"this task only reads the page, so it can't {action.do}")
    if job.only and not (move.aside or action.do in (*job.only, *_READS)):
        raise FaultyReplyError(f"this step may only {' or '.join(job.only)}, not {action.do}")
    if action.ref is not None:
        action.ref = action.ref.strip("[]")
        if action.ref not in elements:
            raise FaultyReplyError(f'the page shows no element with the ref "{action.ref}"')
    elif action.needs_element:
        raise FaultyReplyError(f'{action.do} needs a "ref"')
    return move


def _ending(fields: dict[str, Any], job: Job, lists: Collected) -> Done | Stop:
    ending = (Done if fields["do"] == "done" else Stop).model_validate(fields)
    if ending.code and ending.code not in job.error_code_mapping:
        if job.error_code_mapping:
            raise FaultyReplyError(f'"code" must be one of {", ".join(job.error_code_mapping)}')
        ending.code = None
    if isinstance(ending, Done):
        ending.find_inputs(job)
        ending.changed &= job.kind not in ("extraction", "login")
        if isinstance(job.data_schema, str) and ending.data is None:
            raise FaultyReplyError('done needs "data"')
        ending.built = lists.build(ending.data, job)
        ending.data = ending.built.data
        if faults := data_schema.violations(job.data_schema, ending.data):
            raise FaultyReplyError(f'"data" breaks the schema: {"; ".join(faults[:5])}')
    return ending
