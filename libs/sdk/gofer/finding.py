"""Finding Gofer: by the arguments, the environment, or the local stack's files."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gofer.errors import GoferError


def organization(base_url: str | None, key: str | None) -> tuple[str, str]:
    return _find(base_url, key, "GOFER_API_KEY", "client.json", lambda local: local["api_key"])


def operator(base_url: str | None, key: str | None) -> tuple[str, str]:
    return _find(
        base_url,
        key,
        "GOFER_OPERATOR_KEY",
        "stack.json",
        lambda local: local["settings"]["operator_key"],
    )


def _find(
    base_url: str | None, key: str | None, variable: str, name: str, key_in: Callable[[Any], str]
) -> tuple[str, str]:
    base_url = (base_url or os.environ.get("GOFER_BASE_URL", "")).rstrip("/")
    key = key or os.environ.get(variable)
    if base_url and key:
        return base_url, key
    file = Path(os.environ.get("GOFER_HOME") or "~/.gofer").expanduser() / name
    try:
        local = json.loads(file.read_bytes())
        local_url, local_key = local["base_url"], key_in(local)
    except (OSError, ValueError, LookupError, TypeError):
        raise GoferError(
            f"No Gofer was found: {file} can't be read. Run `gofer up`, or set GOFER_BASE_URL and "
            f"{variable}."
        ) from None
    if base_url not in ("", local_url):  # the local key is never sent to another server
        raise GoferError(f"No key was given for {base_url}. Set {variable}.")
    return local_url, key or local_key
