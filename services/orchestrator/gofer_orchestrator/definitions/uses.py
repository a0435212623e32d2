"""Checks the templates, schemas and code of an agent, and the variables that they name."""

import ast
import re
from collections.abc import Iterator
from time import thread_time
from typing import Any

from gofer_common import data_schema
from gofer_common.contracts.agent import CredentialParameter, InputParameter, OutsideParameter
from gofer_common.egress import check_url
from gofer_common.errors import InvalidError
from gofer_orchestrator import templates
from gofer_orchestrator.definitions.fields import Use
from gofer_orchestrator.definitions.flow import Scope
from gofer_orchestrator.definitions.parameters import Declared
from gofer_orchestrator.definitions.report import Path, Report
from gofer_orchestrator.definitions.tree import Node, walk
from gofer_orchestrator.http_calls.written_secrets import is_secret
from gofer_orchestrator.spelling import listing, nearest
from gofer_orchestrator.variables import ITEM_NAMES, RUN_NAMES

MAX_SECONDS = 10

Names = dict[str, None]  # a set that keeps its order, for messages

_AS_TEXT = "To keep braces as text, put them between {% raw %} and {% endraw %}."


class Uses:
    def __init__(self, nodes: list[Node], declared: list[Declared], report: Report) -> None:
        self.keys: Names = dict.fromkeys(each.key for each in declared)
        self._logins = [
            f"{each.key}_real_{field}"
            for each in declared
            if _may_be_login(each)
            for field in ("username", "password")
        ]
        self._nodes = nodes
        self._report = report
        self._stop_at = thread_time() + MAX_SECONDS

    def names(self, scope: Scope) -> Names:
        seen = [n.label for n in self._nodes if n in scope.earlier or n in scope.last_pass]
        has_item = any(loop.block_type != "while_loop" for loop in scope.loops)
        return self.keys | dict.fromkeys(
            [
                *(ITEM_NAMES if has_item else ()),
                *(["current_index"] if scope.loops else []),
                *(f"{label}_output" for label in seen),
                *RUN_NAMES,
                *seen,
                *self._logins,
            ]
        )

    def of_block(self, node: Node, scope: Scope) -> None:
        known = self.names(scope)
        for use in node.uses:
            if node.children and use.marker.kind == "condition":
                passes = Scope(
                    scope.earlier, scope.last_pass | set(walk(node.children)), scope.loops
                )
                self._use(use, self.names(passes.inside(node)))
            else:
                self._use(use, known | dict.fromkeys(use.marker.extra_names))
        listed = node.fields.get("parameter_keys")
        keys = {("parameter_keys", n): key for n, key in enumerate(_list(listed))}
        if not node.fields.get("loop_variable_reference"):
            keys[("loop_over_parameter_key",)] = node.fields.get("loop_over_parameter_key")  # type: ignore[index]
        for path, key in keys.items():
            if isinstance(key, str) and key not in known:
                self._report.fault((*node.path, *path), *self._unknown(key, known))
        if node.block and isinstance(url := node.fields.get("url"), str):
            self._url((*node.path, "url"), url)

    def _use(self, use: Use, known: Names) -> None:
        kind, value = use.marker.kind, use.value
        if kind == "code":
            return self._code(use.path, value)
        if kind == "reference" and isinstance(value, str):
            return self._reference(use.path, value, known)
        texts = [(path, t) for path, t in strings(value, use.path) if templates.is_template(t)]
        if kind == "schema" and not texts:
            self._schema(use.path, value)
        for path, text in texts:
            self.template(path, text, known)
        return None

    def _reference(self, path: Path, text: str, known: Names) -> None:
        try:
            expression = templates.as_reference(text)
        except InvalidError as error:
            return self._report.fault(path, str(error))
        return self.template(path, text if expression is None else f"{{{{ {expression} }}}}", known)

    def template(self, path: Path, source: str, known: Names) -> None:
        if thread_time() > self._stop_at:
            message = f"The agent's templates take more than {MAX_SECONDS} s to check."
            return self._report.fault((), message, "Split it into several agents.")
        try:
            unknown = [name for name in templates.names(source) if name not in known]
        except InvalidError as error:
            message = str(error)
            if _may_hold_secret(path, source):
                message = "The template is not valid. Its text is not quoted: it may hold a secret."
            return self._report.fault(path, message, _AS_TEXT)
        for name in unknown:
            is_optional = name in templates.optional_names(source)
            tell = self._report.warn if is_optional else self._report.fault
            tell(path, *self._unknown(name, known))
        return None

    def _unknown(self, name: str, known: Names) -> tuple[str, str]:
        if name in (*ITEM_NAMES, "current_index"):
            loop = "a loop" if name == "current_index" else "a for_loop"
            return f"{name} has a value only inside {loop}.", f"Move the block into {loop}."
        for label in (name, name.removesuffix("_output")):
            if any(node.label == label for node in self._nodes):
                return (
                    f"{name} has no value here: {label} can't have run before.",
                    f"Use it only in a block that comes after {label}.",
                )
        meant = nearest(name, known)
        hint = f"Did you mean {meant}?" if meant else f"Add an input, or use {listing(known)}."
        return f"There is no variable {name}.", hint

    def _schema(self, path: Path, schema: Any) -> None:
        try:
            data_schema.normalize(schema)
        except InvalidError as error:
            hint = "Give a JSON Schema, an example of the data, or a description."
            self._report.fault(path, str(error), hint)

    def _code(self, path: Path, code: Any) -> None:
        try:
            source = code if isinstance(code, str) else ""
            compile(source, "code", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        except SyntaxError as error:
            message = f"The code is not valid Python, on its line {error.lineno}: {error.msg}."
            self._report.fault(path, message, "In YAML, write it as a block: `code: |`.")
        except (RecursionError, MemoryError):
            self._report.fault(path, "The code is nested too deeply.")

    def _url(self, path: Path, url: str) -> None:
        if templates.is_template(url) or url in self.keys:
            return
        if url.isidentifier() and url != "localhost":
            self._report.fault(path, *self._unknown(url, self.keys))
            return
        try:
            check_url(url.strip() if "://" in url else f"https://{url.strip()}")
        except InvalidError:  # whose message quotes the URL, and so any secret in it
            self._report.fault(path, "url is no web address.", "Start it with https://.")


def _may_hold_secret(path: Path, source: str) -> bool:
    """Braces may be part of a password, whose rest a syntax error would quote."""
    names = (
        re.findall(r'(?<![\w-])([\w-]+)(?:=|": *")', source) if path[-1] in ("url", "body") else []
    )
    has_login = path[-1] == "url" and "@" in source
    return has_login or any(is_secret(str(name), source) for name in (path[-1], *names))


def _may_be_login(declared: Declared) -> bool:
    if isinstance(declared.parameter, InputParameter):
        return declared.parameter.workflow_parameter_type == "credential_id"
    if isinstance(declared.parameter, OutsideParameter):
        return declared.parameter.kind == "password"
    return isinstance(declared.parameter, CredentialParameter | None)


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def strings(value: Any, path: Path) -> Iterator[tuple[Path, str]]:
    """Each string in a JSON value, keys too."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from strings(key, (*path, key))
            yield from strings(member, (*path, key))
