"""A routine: a verified run as data, replayed by the same executor as live actions."""

import hashlib
import json
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    Field,
    JsonValue,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from gofer_common.contracts.actions import Action, Collect
from gofer_common.contracts.listing import Column

MAX_STEPS = 1000
MAX_DETOURS = 20


# For each input that stands in a text as `${name}`: its formats, from `writing.WRITERS`.
Uses = dict[str, list[str]]


class Strict(BaseModel, extra="forbid"):
    pass


class Rule(Strict):
    """The table row with the largest or smallest value in a column, among those that match."""

    max: str | None = None
    min: str | None = None
    where: dict[str, str] = {}

    @model_validator(mode="after")
    def _one_column(self) -> Self:
        if (self.max is None) == (self.min is None):
            raise ValueError('a rule has either "max" or "min"')
        return self

    @property
    def column(self) -> str:
        return self.max or self.min or ""


class Row(Strict):
    """A table cell, by its column and by either the row's own cells or a rule."""

    headers: list[str]
    column: str
    cells: dict[str, str] = {}
    rule: Rule | None = None


class Target(Strict):
    """An element, described as a person would. It must match exactly one."""

    role: str
    name: str  # empty with a row rule, when the name differs from row to row
    section: str = ""  # the fieldset, dialog or landmark around it
    near: list[str] = []  # text of its card or list item, when others have the same name
    notice: str = ""  # how the text of the banner that it dismisses begins
    row: Row | None = None
    exact: bool = False  # its texts are an input's, so punctuation counts: C is not C++
    frames: list[str] = []  # the names of the frames around it, outermost first
    form: list[str] | None = None  # the fields that it submits; a new one stops the replay


class Effect(Strict):
    navigates: bool = False
    downloads: int = 0
    commits: bool = False


class Step(Strict):
    page: str  # see `places.pattern`
    action: Action  # a `goto` within the start page's origin holds only the path
    target: Target | None = None
    repeatable: bool = False
    effect: Effect = Effect()
    uses: Uses = {}

    @model_validator(mode="after")
    def _targeted(self) -> Self:
        if self.action.ref is not None or (self.action.needs_element and self.target is None):
            raise ValueError("a step names its element by a target, not a ref")
        return self


class LiveStep(Strict):
    """Work that can't be derived. The model does it, and then hands back."""

    live: str  # what it was, and why


def _step_or_live(given: Any, as_either: ValidatorFunctionWrapHandler) -> "Step | LiveStep":
    """Chosen by its keys, so that a fault is reported once, and in its place."""
    is_live = isinstance(given, LiveStep) or (isinstance(given, dict) and "live" in given)
    return (LiveStep if is_live else Step).model_validate(given)


class Detour(Strict):
    """Steps that are needed only sometimes, and are taken when their first target is there."""

    steps: list[Step] = Field(min_length=1, max_length=20)
    signs_in: bool = False  # so it is taken at once; any other only when it is in the way


class Reading(Strict):
    """How one field of the output is read from the last page."""

    label: str  # the text beside the value or, with the extractor's rule, a column heading
    in_row: bool = False
    formats: list[str] = Field(min_length=1)  # names in `values.FORMATS`; all that fit must agree
    shape: str  # see `values.shape`; a value of another shape stops the replay
    path: list[str] | None = None  # its keys in the output; unset, just its name


class ItemField(Strict):
    path: list[str]  # its keys in an item; none if the item is a bare value
    column: Column
    formats: list[str] = Field(min_length=1)
    shapes: list[str]  # a cell of any other stops the replay
    blank: Literal[""] | None = None  # what an empty cell gives


Test = Literal["is", "not", "has", ">", ">=", "<", "<="]


class Condition(Strict):
    column: Column
    test: Test = "is"
    value: str


class ListReading(Strict):
    """How a list in the output is built from a table or from cards."""

    path: list[str]
    source: Collect
    gathered: int = 0  # which of the steps' lists it is, from the last; 0 if no step gathers it
    fields: list[ItemField] = Field(min_length=1)
    where: list[Condition] = []
    limit: str | None = None


class Extractor(Strict):
    """Reads the output. Its labels, cells and limits may hold the inputs of `Finish.uses`."""

    fields: dict[str, Reading]
    rule: Rule | None = None
    where: dict[str, str] = {}  # with no rule: the cells of the one row that fields are in
    lists: list[ListReading] = []


class Finish(Strict):
    """The evidence that a replay gathers afresh."""

    page: str
    quotes: list[str] = []  # whole lines; `{#}` is a number or id, `{field}` a field as shown
    url: bool = False  # arriving on `page` is itself evidence
    files: list[str] = []  # the extension of each file that must have been downloaded
    fresh: bool = True  # some evidence must have appeared through the run's own actions
    extractor: Extractor | None = None
    uses: Uses = {}
    other_pages: list[str] = []  # where else a sign-in has been seen to end
    acted: bool = False  # the task was the steps themselves, whose effects were each checked

    @model_validator(mode="after")
    def _proves_something(self) -> Self:
        if not (self.quotes or self.url or self.files or self.extractor or self.acted):
            raise ValueError("a finish needs evidence")
        return self


class RoutineTask(Strict):
    """The task that a routine does. A run replays it only if all of this is the same."""

    goal: str  # with `${name}` for each input
    url: str | None = None
    kind: Literal["task", "action", "download", "extraction", "login"] = "task"  # what ends it
    data_schema: JsonValue = None
    error_code_mapping: dict[str, str] = {}
    logins: int = 0  # how many credentials it is given
    files: list[str] = []  # the names of the files that it is given
    inputs: list[str] = []
    # The inputs whose part in the run is not known, with the only values that it replays for.
    fixed: dict[str, str] = {}

    @property
    def family(self) -> str:
        """Shared by the routines that differ only in their fixed inputs."""
        return self.model_copy(update={"fixed": {}}).key

    @property
    def key(self) -> str:
        # Without defaults, so that a new field doesn't change the keys of stored routines.
        given = json.dumps(self.model_dump(exclude_defaults=True), sort_keys=True)
        return hashlib.sha256(given.encode()).hexdigest()


class Routine(Strict):
    format: Literal[1, 2] = 2  # 2 added inputs, live steps and detours
    task: RoutineTask
    steps: list[Annotated[Step | LiveStep, WrapValidator(_step_or_live)]] = Field(
        max_length=MAX_STEPS
    )
    detours: list[Detour] = Field([], max_length=MAX_DETOURS)
    finish: Finish | None = None
    live_because: str | None = None  # with no finish: why the model takes over after the steps

    @property
    def recorded_steps(self) -> list[Step]:
        """All that it may do with no model."""
        main = [step for step in self.steps if isinstance(step, Step)]
        return [*main, *(step for detour in self.detours for step in detour.steps)]
