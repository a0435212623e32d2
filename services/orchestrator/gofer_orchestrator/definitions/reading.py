"""YAML or JSON text as a document, with the line of each of its parts.

Only `true`, `false`, `null` and plain decimal numbers are anything but text, so that `no`,
`2024-01-31`, `12:30` and `007` stay as they were written.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml
from pydantic import JsonValue

from gofer_common import json_input
from gofer_common.agent_files import MAX_FILE_BYTES
from gofer_common.errors import InvalidError
from gofer_orchestrator.compact import compact
from gofer_orchestrator.definitions.report import Path, Report

MAX_BYTES = MAX_FILE_BYTES

_IS_JSON = re.compile(r'\s*[\[{][\s\[{]*"')
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[\[\]{}\n]|[^\s"\[\]{},:]+')
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,99})(\.\d+([eE][-+]?\d+)?)?", re.A)
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_QUOTE_IT = 'Put a value that starts with {{ in quotes: "{{ name }}".'
# For text that is no YAML: what the lines around the fault show, and what to do about it.
_HINTS = {
    r"[:-] \{[{%]": _QUOTE_IT,
    r"^```": "Remove the lines with ```.",
    r"^ *\t": "Indent with spaces, not tabs.",
    r"\xa0": "Replace the no-break spaces, which come with copied text, by plain ones.",
    r"^\s*/[/*]": "Remove the comment: JSON has none, and YAML's start with #.",
    "": "Indent evenly, and put a value that holds `: ` in quotes.",
}


class UnreadableError(Exception):
    def __init__(self, message: str, line: int | None = None, hint: str | None = None) -> None:
        super().__init__(message)
        self.line = line
        self.hint = hint


@dataclass(frozen=True)
class _Token:
    kind: str  # "{", "[", "end", "scalar" or "alias"
    line: int
    text: str = ""
    value: JsonValue = None
    anchor: str | None = None


def read_text(text: str, report: Report) -> JsonValue:
    text = text.removeprefix("\ufeff")
    _limit(len(text.encode(errors="replace")))
    tokens = _json_tokens(text) if _IS_JSON.match(text) else _yaml_tokens(text)
    builder = _Builder(tokens, report)
    first = next(tokens, None)
    document = first and builder.build(first, ())
    if more := next((each for each in tokens if each.kind != "scalar" or each.text), None):
        raise UnreadableError("The file holds more than one document.", more.line)
    return read_document(document)


def read_document(document: Any) -> JsonValue:
    """A copy, within the limits."""
    try:
        payload = compact(document).encode()
        _limit(len(payload))
        return json_input.parse(payload, "The agent")
    except RecursionError:
        raise _too_deep(None) from None
    except (InvalidError, ValueError, TypeError) as error:
        raise UnreadableError(str(error)) from None


def _limit(size: int, line: int | None = None) -> None:
    if size > MAX_BYTES:
        raise UnreadableError(
            f"The agent is larger than the limit of {MAX_BYTES:,} bytes"
            + (", with its aliases written out." if line else "."),
            line,
            "Pass large data as an input or an uploaded file.",
        )


def _too_deep(line: int | None) -> UnreadableError:
    message = f"The agent is nested more than {json_input.MAX_DEPTH} levels deep."
    return UnreadableError(message, line)


def _json_tokens(text: str) -> Iterator[_Token]:
    try:
        json_input.parse(text, "The agent")
    except InvalidError as error:
        where = re.search(r"at line (\d+)", str(error))
        raise UnreadableError(str(error), int(where[1]) if where else None) from None
    line = 1
    for token in _JSON_TOKEN.findall(text):
        if token == "\n":
            line += 1
        elif token in "[]{}":
            yield _Token(token if token in "[{" else "end", line)
        else:
            value = json.loads(token)
            yield _Token("scalar", line, value if isinstance(value, str) else token, value)


def _yaml_tokens(text: str) -> Iterator[_Token]:
    try:
        for event in yaml.parse(text, yaml.CSafeLoader):
            line = event.start_mark.line + 1 if event.start_mark else 1
            tag = getattr(event, "tag", None)
            if tag not in (None, "tag:yaml.org,2002:str"):
                raise UnreadableError("YAML tags are not read.", line, "Put the value in quotes.")
            if isinstance(event, yaml.ScalarEvent):
                value = event.value if event.style or tag else _plain_value(event.value)
                yield _Token("scalar", line, event.value, value, event.anchor)
            elif isinstance(event, yaml.AliasEvent):
                yield _Token("alias", line, event.anchor or "")
            elif isinstance(event, yaml.CollectionStartEvent):
                kind = "{" if isinstance(event, yaml.MappingStartEvent) else "["
                yield _Token(kind, line, anchor=event.anchor)
            elif isinstance(event, yaml.CollectionEndEvent):
                yield _Token("end", line)
    except yaml.MarkedYAMLError as error:  # whose own text quotes the line, secrets and all
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        if "nesting depth" in str(error.problem):  # libyaml's own limit, which is higher
            raise _too_deep(line) from None
        near = "\n".join(text.split("\n")[max(line - 3, 0) : line])
        hint = next(hint for sign, hint in _HINTS.items() if re.search(sign, near, re.M))
        raise UnreadableError(f"The file is not valid YAML: {error.problem}.", line, hint) from None
    except (yaml.YAMLError, UnicodeError):
        raise UnreadableError(
            "The file holds a character that YAML doesn't allow.", None, "Save it as UTF-8 text."
        ) from None


def _plain_value(text: str) -> Any:
    if _NUMBER.fullmatch(text):
        return json.loads(text)
    return _WORDS.get(text.lower(), text)


class _Builder:
    def __init__(self, tokens: Iterator[_Token], report: Report) -> None:
        self._tokens = tokens
        self._report = report
        self._anchors: dict[str, tuple[JsonValue, int, Path]] = {}
        self._size = 0  # with each alias counted in full

    def build(self, token: _Token, path: Path) -> JsonValue:
        if len(path) > json_input.MAX_DEPTH:
            raise _too_deep(token.line)
        self._report.lines.setdefault(path, token.line)
        before = self._size
        self._size += len(token.text) + 1
        value = token.value
        if token.kind == "alias":
            value = self._aliased(token, path)
        elif token.kind == "[":
            value = [self.build(each, (*path, n)) for n, each in enumerate(self._members())]
        elif token.kind == "{":
            value = self._mapping(path)
        elif isinstance(value, int | float):
            self._report.spelled[path] = token.text
        if token.anchor:
            self._anchors[token.anchor] = value, self._size - before, path
        return value

    def _members(self) -> Iterator[_Token]:
        while (token := next(self._tokens)).kind != "end":
            yield token

    def _aliased(self, token: _Token, path: Path) -> JsonValue:
        if token.text not in self._anchors:
            message = "This alias names no anchor that comes before it."
            raise UnreadableError(message, token.line, "Put a value that starts with * in quotes.")
        value, size, self._report.aliases[path] = self._anchors[token.text]
        self._size += size
        _limit(self._size, token.line)
        return value

    def _mapping(self, path: Path) -> dict[str, JsonValue]:
        own: dict[str, JsonValue] = {}
        for token in self._members():
            if token.kind != "scalar":
                raise UnreadableError("A key must be text.", token.line, _QUOTE_IT)
            key, earlier = token.text, self._report.line((*path, token.text))
            self._report.lines[(*path, key)] = token.line
            self._size += len(key)
            if key in own:
                message = f"{key} is given twice: it is on line {earlier} too."
                self._report.fault((*path, key), message, "Remove one of them.")
                # Dropped, and under a place of its own, so that no alias leads back to itself.
                self.build(next(self._tokens), (*path, key, -self._size))
            else:
                own[key] = self.build(next(self._tokens), (*path, key))
        return self._merged(own, path)

    def _merged(self, own: dict[str, JsonValue], path: Path) -> dict[str, JsonValue]:
        """YAML's `<<` gives an object the keys of others."""
        given: Any = own.get("<<")
        parents = (
            {(n,): each for n, each in enumerate(given)} if type(given) is list else {(): given}
        )
        if not all(isinstance(parent, dict) for parent in parents.values()):
            return own
        del own["<<"]
        for index, parent in parents.items():
            for key in [key for key in parent if key not in own]:
                own[key] = parent[key]
                self._report.aliases[(*path, key)] = (*path, "<<", *index, key)
        return own
