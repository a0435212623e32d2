"""JSON that the user gives on the command line or in a file."""

from pathlib import Path
from typing import Any

from gofer_cli.failure import Failure
from gofer_common import json_input
from gofer_common.errors import InvalidError


def parse(text: str, what: str) -> Any:
    try:
        return json_input.parse(text.encode(errors="surrogateescape"), what)
    except InvalidError as error:
        raise Failure(str(error)) from None


def read(path: Path, what: str) -> Any:
    try:
        return parse(path.read_text("utf-8-sig"), f"{what} {path}")
    except OSError as error:
        raise Failure(f"{what} {path} can't be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise Failure(f"{what} {path} is not UTF-8 text.") from None
