"""JSON and YAML that the user gives on the command line or in a file."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from gofer_cli.failure import Invalid
from gofer_common import json_input
from gofer_common.errors import InvalidError
from gofer_orchestrator.definitions import reading
from gofer_orchestrator.definitions.report import Report


def parse(text: str, what: str) -> Any:
    try:
        return json_input.parse(text.encode(errors="surrogateescape"), what)
    except InvalidError as error:
        raise Invalid(str(error)) from None


def read(path: Path, what: str) -> Any:
    return parse(read_text(path, what), f"{what} {path}")


def read_text(path: Path, what: str) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise Invalid(f"{what} {path} can't be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise Invalid(f"{what} {path} is not UTF-8 text.") from None


def read_mapping(path: Path, what: str) -> tuple[dict[str, Any], dict[str, str]]:
    """YAML or JSON, read as agent files are. Also returns how its top-level numbers are spelled."""
    report = Report()
    try:
        document = reading.read_text(read_text(path, what), report)
    except reading.UnreadableError as error:
        message = str(error).replace("The agent", what)
        message += f" {error.hint}" if error.hint and error.line else ""
        raise Invalid(f"{path}{f':{error.line}' if error.line else ''}: {message}") from None
    if report.faults:
        raise Invalid("\n".join(f"{path}:{f.line}: {f.message}" for f in report.faults))
    if not isinstance(document, dict):
        raise Invalid(f"{what} {path} must hold an object of keys and their values.")
    return document, {str(at[0]): text for at, text in report.spelled.items() if len(at) == 1}


def title_of(agent_file: str) -> str | None:
    """None for a file that saving will refuse."""
    report = Report()
    with suppress(reading.UnreadableError):
        document = reading.read_text(agent_file, report)
        title = document.get("title") if isinstance(document, dict) else None
        return title if isinstance(title, str) else report.spelled.get(("title",))
    return None


def reads_as_other_than_text(plain: str) -> bool:
    """Where agent files are read more freely than YAML's writer expects."""
    return bool(re.fullmatch(r"true|false|null|-?\d+\.\d+e\d+", plain, re.IGNORECASE))
