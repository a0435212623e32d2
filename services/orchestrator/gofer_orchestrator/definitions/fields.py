"""Fits one object of an agent file to its model, and reports whatever doesn't fit."""

from dataclasses import dataclass, field
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from gofer_orchestrator.blocks import BLOCKS
from gofer_orchestrator.blocks.base import Block, Templated
from gofer_orchestrator.definitions import skyvern_format
from gofer_orchestrator.definitions.report import Path, Report
from gofer_orchestrator.spelling import listing, misspelt, nearest

ModelT = TypeVar("ModelT", bound=BaseModel)

# Some exports give every block the fields of every other.
_OF_ANY_BLOCK = {
    name: info.default for kind in BLOCKS.values() for name, info in kind.model_fields.items()
}
_WANTED = {
    "dict_type": "an object",
    "model_type": "an object",
    "list_type": "a list",
    "string_type": "text",
}


@dataclass(frozen=True)
class Use:
    """A value that is rendered when its block runs."""

    path: Path
    marker: Templated
    value: Any


@dataclass
class Fitter:
    report: Report
    uses: list[Use] = field(default_factory=list)

    def tidy(self, model: type[BaseModel], raw: dict[str, Any], path: Path) -> dict[str, Any]:
        """The model's own fields, without those that are unset."""
        raw = skyvern_format.as_written(model, raw)
        tidied = {}
        for key, value in raw.items():
            here = (*path, key)
            if value is None or (value == "" and key != "default_value"):
                continue
            if skyvern_format.is_unavailable(model, key, value):
                self.report.fault(here, f"This {key} is not available yet.", f"Remove {key}.")
                continue
            if key not in model.model_fields:
                key = self._unknown(model, raw, here)
            if info := model.model_fields.get(key):
                tidied[key] = self._value(value, info.rebuild_annotation(), here)
        return tidied

    def _unknown(self, model: type[BaseModel], raw: dict[str, Any], path: Path) -> str:
        """Returns the field that the key was meant to be, so that one slip is one fault."""
        key, silent = str(path[-1]), skyvern_format.silent_keys(model)
        of_another = issubclass(model, Block) and key in _OF_ANY_BLOCK
        if key in silent or (of_another and (not raw[key] or raw[key] == _OF_ANY_BLOCK[key])):
            return key
        unset = [name for name in model.model_fields if raw.get(name) is None]
        if not of_another and (meant := misspelt(key, [*unset, *sorted(silent - raw.keys())])):
            self.report.fault(path, f"There is no field {key}.", f"Did you mean {meant}?")
            return meant
        similar = nearest(key, unset, 0.6)
        where = f"of {raw.get('block_type')}" if of_another else "here"
        self.report.warn(
            path,
            f"{key} is no field {where}, so it is left out.",
            f"Did you mean {similar}?" if similar else "Remove it.",
        )
        return key

    def _value(self, value: Any, annotation: Any, path: Path) -> Any:
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            value = self._value(value, arguments[0], path)
            self.uses += [Use(path, m, value) for m in arguments[1:] if isinstance(m, Templated)]
        elif origin in (Union, UnionType):
            options = [each for each in arguments if each is not NoneType]
            return self._value(value, options[0], path) if len(options) == 1 else value
        elif origin is list and isinstance(value, list):
            return [self._value(each, arguments[0], (*path, n)) for n, each in enumerate(value)]
        elif origin is dict and isinstance(value, dict) and arguments[1] is not Any:
            given = {key: each for key, each in value.items() if each is not None}
            return {k: self._value(each, arguments[1], (*path, k)) for k, each in given.items()}
        elif annotation is str:
            return self.text(value, path)
        elif isinstance(value, dict) and _is_part(annotation):
            return self.tidy(annotation, value, path)
        return value

    def text(self, value: Any, path: Path) -> Any:
        """A number or a boolean where text is wanted is that text."""
        if isinstance(value, int | float):
            return self.report.spelling(path) or str(value).lower()
        return value

    def validate(self, model: type[ModelT], tidied: dict[str, Any], path: Path) -> ModelT | None:
        try:
            return model.model_validate(tidied)
        except ValidationError as failure:
            for error in failure.errors(include_url=False):
                self.report.fault((*path, *error["loc"]), *_explained(model, error))
            return None


def _is_part(annotation: Any) -> bool:
    """A loop's blocks are not parts of it: each is fitted to its own type."""
    is_model = isinstance(annotation, type) and issubclass(annotation, BaseModel)
    return is_model and not issubclass(annotation, Block)


def _explained(model: type[BaseModel], error: ErrorDetails) -> tuple[str, str | None]:
    """Never quotes the value, which may be a secret."""
    name = next((key for key in reversed(error["loc"]) if isinstance(key, str)), "")
    info = model.model_fields.get(name) if len(error["loc"]) == 1 else None
    about = info and info.description and f"{name}: {info.description}"
    cause = error["msg"].removeprefix("Value error, ").rstrip(".")
    if error["type"] == "missing":
        return f"{name} is missing.", about or f"Add {name}."
    if error["type"] == "literal_error":
        choices = error.get("ctx", {})["expected"].replace(" or ", ", ").replace("'", "")
        meant = nearest(str(error["input"]), choices.split(", "))
        return f"{name} must be one of {choices}.", meant and f"Did you mean {meant}?"
    if error["type"] in _WANTED:
        return f"{name} must be {_WANTED[error['type']]}.", about
    if cause.startswith(("Input ", "String ", "List ")):
        return f"{name} {cause.partition(' ')[2].replace(' after validation', '')}.", about
    return f"{cause}.", about


def choose(kind: Any, known: dict[str, Any], later: tuple[str, ...], what: str) -> tuple[str, str]:
    """The fault for a block's or a parameter's type that is not among `known`."""
    choices = f"Gofer has {listing(known)}."
    if not (isinstance(kind, str) and kind):
        return f"{what}_type is missing.", choices
    if kind in later:
        return f"The {what} type {kind} is not available yet.", choices
    meant = nearest(kind, [*known, *later])
    return f"There is no {what} type {kind}.", f"Did you mean {meant}?" if meant else choices
