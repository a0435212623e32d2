"""Labels and keys: valid as names in a template, and unique."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from gofer_orchestrator.definitions.parameters import Declared
from gofer_orchestrator.definitions.report import Path, Report, place
from gofer_orchestrator.definitions.tree import Node
from gofer_orchestrator.variables import ITEM_NAMES, RUN_NAMES

_NAME = re.compile(r"[A-Za-z_]\w{0,199}", re.A)
_MOST_REPAIRS = 100
_RESERVED = {*RUN_NAMES, *ITEM_NAMES, "current_index"}
_JINJA_WORDS = {"true", "false", "none", "True", "False", "None", "not", "self"}
_NAMING_FIELDS = {
    *("label", "key", "next_block_label", "finally_block_label", "parameter_keys"),
    *("loop_over_parameter_key", "source_parameter_key", "loop_variable_reference", "url"),
}
_TAG = re.compile(r"\{[{%](?:[^{}]|\{[^{}]*\})*\}")


def _valid(name: str) -> str:
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    plain = re.sub(r"\W+", "_", plain, flags=re.A).strip("_")[:150] or "unnamed"
    return f"_{plain}" if plain[0].isdigit() else plain


def repair(definition: dict[str, Any], path: Path, report: Report) -> dict[str, Any]:
    """Renames each label and key that a template couldn't name, wherever it is used."""
    named = list(_named(definition, path))
    taken = {name for _, name in named}
    renames: dict[str, str] = {}
    for where, name in named:
        if not (_NAME.fullmatch(name) or name in renames or len(renames) == _MOST_REPAIRS):
            new = _valid(name)
            while new in taken:
                new += "_"
            taken.add(new)
            renames[name] = new
            report.warn(where, f"{name} is no valid name, so it is now {new}, wherever it is used.")
    renamed: dict[str, Any] = _Renamer(renames).value(definition, "") if renames else definition
    return renamed


def _named(parent: dict[str, Any], path: Path) -> Iterator[tuple[Path, str]]:
    for field, key in (("parameters", "key"), ("blocks", "label"), ("loop_blocks", "label")):
        listed = parent.get(field)
        for index, each in enumerate(listed if isinstance(listed, list) else []):
            if isinstance(each, dict) and each.get("parameter_type") != "output":
                if type(each.get(key)) in (str, int) and each[key] != "":
                    yield (*path, field, index, key), str(each[key])
                yield from _named(each, (*path, field, index))


class _Renamer:
    def __init__(self, renames: dict[str, str]) -> None:
        self._renames = {f"{old}_output": f"{new}_output" for old, new in renames.items()} | renames
        # In an expression, a bare number stays a number, and quoted text stays text.
        names = sorted((old for old in self._renames if not old.isdigit()), key=len, reverse=True)
        either = "|".join(map(re.escape, names))
        self._pattern = re.compile(rf"""(?<![\w.])(?:{either})(?!\w)|'[^']*'|"[^"]*\"""")

    def value(self, value: Any, field: str, is_data: bool = False) -> Any:
        if isinstance(value, dict):
            is_data |= field in ("body", "headers", "payload", "data_schema", "json_schema")
            return {key: self.value(each, key, is_data) for key, each in value.items()}
        if isinstance(value, list):
            return [self.value(each, field, is_data) for each in value]
        if field == "default_value" or type(value) not in (str, int):
            return value
        if field in _NAMING_FIELDS and not is_data and str(value) in self._renames:
            return self._renames[str(value)]
        if isinstance(value, int) or field == "code":
            return value
        if field == "loop_variable_reference" and self._pattern.match(value):
            return self._expression(value)
        return _TAG.sub(lambda tag: self._expression(tag[0]), value)

    def _expression(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._renames.get(found[0], found[0]), text)


def check_names(nodes: list[Node], declared: list[Declared], report: Report) -> None:
    labels = [((*node.path, "label"), node.label) for node in nodes if node.label]
    keys = [((*each.path, "key"), each.key) for each in declared if each.key]
    outputs = {f"{label}_output": path for path, label in labels}
    for what, named in (("label", labels), ("key", keys)):
        seen: dict[str, Path] = {}
        for path, name in named:
            other = f"Choose another {what}."
            if not _NAME.fullmatch(name):
                rule = "letters, digits and _, at most 200, and doesn't start with a digit"
                report.fault(path, f"A {what} is {rule}.", f"Use {_valid(name)}.")
            elif name in seen:
                report.fault(path, f"{name} is also the {what} at {place(seen[name])}.", other)
            elif name in outputs:
                report.fault(path, f"{name} is the output of {place(outputs[name][:-1])}.", other)
            elif name in _RESERVED or name in _JINJA_WORDS:
                report.fault(path, f"{name} already has a meaning in templates.", other)
            seen.setdefault(name, path)
