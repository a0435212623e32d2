"""An agent's inputs from the command line. They go as text: the api coerces and judges them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gofer import Agent, Gofer
from gofer_cli.client import documents, logins
from gofer_cli.failure import Invalid


def gather(client: Gofer, agent: Agent, pairs: Sequence[str], file: Path | None) -> dict[str, Any]:
    """`pairs` are `key=value`, and win over the file's values."""
    kinds = agent.input_types
    given: dict[str, tuple[Any, Path]] = {}  # with the folder that an @path starts from
    if file:
        values, spelled = documents.read_mapping(file, "The inputs file")
        # As spelled, or the text 1.10 would become 1.1, and the integer 1.000 become 1.
        values |= {key: text for key, text in spelled.items() if kinds.get(key) != "json"}
        given = {key: (value, file.parent) for key, value in values.items()}
    given |= {key: (value, Path()) for key, value in _split(pairs).items()}
    inputs, faults = {}, []
    for key, (value, folder) in given.items():
        try:
            inputs[key] = _resolved(client, kinds.get(key), value, folder)
        except Invalid as error:
            faults.append(f"Input {key}: {error}")
    if faults:
        raise Invalid("\n".join(faults))
    return inputs


def _split(pairs: Sequence[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not (key and equals):
            raise Invalid("Write each --input as KEY=VALUE.")
        if key in found:
            raise Invalid(f"Input {key}: it is given twice.")
        found[key] = value
    return found


def _resolved(client: Gofer, kind: str | None, value: Any, folder: Path) -> Any:
    if not isinstance(value, str) or not value:
        return value
    if kind == "credential_id":
        return logins.id_of(client, value)
    if kind == "file_url" and not re.match(r"@|\s*(\{|\w+://)", value):
        raise Invalid(f"give a web address or, to upload a file, write @{value}.")
    if kind not in ("file_url", "json") or not value.startswith("@"):
        return value
    path = folder / Path(value[1:]).expanduser()
    if kind == "json":
        return documents.read_text(path, "The file")
    try:
        return client.upload(path)
    except OSError as error:
        raise Invalid(f"The file {path} can't be read: {error.strerror}.") from None
