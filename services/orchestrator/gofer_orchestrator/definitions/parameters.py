"""An agent's inputs, credentials and context parameters."""

import re
from dataclasses import dataclass
from typing import Any, get_args

from gofer_common import inputs
from gofer_common.contracts.agent import (
    AnyParameter,
    BaseParameter,
    ContextParameter,
    CredentialParameter,
    InputParameter,
    OutsideParameter,
)
from gofer_common.errors import InvalidError
from gofer_orchestrator.definitions.fields import Fitter, choose
from gofer_orchestrator.definitions.report import Path, Report
from gofer_orchestrator.definitions.skyvern_format import LATER_PARAMETERS
from gofer_orchestrator.spelling import nearest

_TYPES: dict[str, type[BaseParameter]] = {
    kind.model_fields["parameter_type"].default: kind for kind in get_args(AnyParameter)
}


@dataclass(frozen=True)
class Declared:
    path: Path
    key: str
    parameter: BaseParameter | None  # None if it has a fault

    @property
    def credentials(self) -> list[tuple[Path, str]]:
        """The stored credentials that it names by id, and where."""
        match self.parameter:
            case CredentialParameter(fixed_ids=fixed):
                return [(path, each) for path, each in self.candidates if each in fixed]
            case InputParameter(workflow_parameter_type="credential_id", default_value=str(named)):
                return [((*self.path, "default_value"), named)]
        return []

    @property
    def candidates(self) -> list[tuple[Path, str]]:
        """The ids and templates that choose a credential, and where."""
        if isinstance(self.parameter, OutsideParameter):
            return [((*self.path, name), text) for name, text in self.parameter.place.items()]
        if not isinstance(self.parameter, CredentialParameter):
            return []
        return [((*self.path, "credential_id"), self.parameter.credential_id)] + [
            ((*self.path, field, index), each)
            for field in ("credential_ids", "fallback_credential_ids")
            for index, each in enumerate(getattr(self.parameter, field))
        ]


def read_parameters(listed: Any, path: Path, report: Report) -> list[Declared]:
    declared = []
    for index, raw in enumerate(listed if isinstance(listed, list) else []):
        if not isinstance(raw, dict):
            report.fault((*path, index), "A parameter is an object, with a parameter_type and key.")
        elif raw.get("parameter_type") != "output":  # a reply lists one for each block
            declared.append(_read(raw, (*path, index), report))
    return declared


def _read(raw: dict[str, Any], path: Path, report: Report) -> Declared:
    fitter, parameter = Fitter(report), None
    written = raw.get("parameter_type") or ("workflow_parameter_type" in raw and "workflow")
    if kind := _TYPES.get(str(written)):
        raw = fitter.tidy(kind, raw, path) | {"parameter_type": written}
        parameter = fitter.validate(kind, raw, path)
    else:
        fault = choose(written, _TYPES, LATER_PARAMETERS, "parameter")
        report.fault((*path, "parameter_type"), *fault)
    if isinstance(parameter, InputParameter):
        _check_default(parameter, (*path, "default_value"), fitter)
    declared = Declared(path, key if isinstance(key := raw.get("key"), str) else "", parameter)
    for place, named in declared.credentials:
        if not re.fullmatch(r"cred_\d+", named):
            report.fault(
                place,
                "This is not the id of a credential, which starts with cred_.",
                "`gofer credentials list` shows the ids.",
            )
    if (
        isinstance(parameter, CredentialParameter)
        and parameter.credential_id not in parameter.candidates
    ):
        message = "credential_id is not among credential_ids, so no run would use it."
        report.fault((*path, "credential_id"), message, "Add it to the list.")
    return declared


def _check_default(parameter: InputParameter, path: Path, fitter: Fitter) -> None:
    kind, value = parameter.workflow_parameter_type, parameter.default_value
    if kind == "string":
        value = fitter.text(value, path)
    elif value == "":
        value = None
    try:
        coerced = None if value is None else inputs.coerce(kind, value)
        # A run parses a json input that is text, so it must not be parsed here as well.
        value = value if kind == "json" else coerced
    except InvalidError as error:
        hint = "Correct it, or remove it so that each run gives a value."
        fitter.report.fault(path, f"The default is no {kind}: {error}", hint)
    parameter.default_value = value


def check_sources(declared: list[Declared], labels: list[str], report: Report) -> None:
    sources = {
        each.key: each.parameter.source_parameter_key
        for each in declared
        if isinstance(each.parameter, ContextParameter)
    }
    known = dict.fromkeys([*(each.key for each in declared), *(f"{one}_output" for one in labels)])
    for each in declared:
        if each.key not in sources:
            continue
        path, source = (*each.path, "source_parameter_key"), sources[each.key]
        if source not in known:
            meant = nearest(f"{source}_output" if source in labels else source, known)
            hint = f"Did you mean {meant}?" if meant else "Name an input or a <label>_output."
            report.fault(path, f"There is no parameter or output {source}.", hint)
        chain = {each.key: None}
        while source in sources and source not in chain:
            chain[source], source = None, sources[source]
        if source == each.key:
            cycle = " -> ".join([*chain, source])
            report.fault(path, f"The sources form a cycle: {cycle}.", "Name a block's output.")
