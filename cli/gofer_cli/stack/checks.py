"""What `gofer doctor` looks at."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from gofer_cli import connection
from gofer_cli.failure import Failure
from gofer_cli.stack import background, cache, system
from gofer_cli.stack.home import Home
from gofer_common import config_names
from gofer_common.chromium import find_chromium

_NEEDED_BYTES = 2e9  # the servers take 1.3 GB, and more while they are unpacked


@dataclass(frozen=True)
class Finding:
    verdict: Literal["ok", "note", "missing"]  # only "missing" needs the user
    subject: str
    detail: str


def examine() -> list[Finding]:
    home = Home.from_environment()
    try:
        remote = connection.find_remote(home)
    except Failure as failure:
        return [Finding("missing", "stack", str(failure))]
    if remote:
        return [_remote(remote)]
    return [_servers(), *_programs(), _stack(home), _model(home)]


def _remote(remote: connection.Connection) -> Finding:
    import httpx

    try:
        response = httpx.get(f"{remote.base_url}/healthz")
        problem = "" if response.is_success else f"status {response.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        problem = str(error)
    if problem:
        return Finding("missing", "stack", f"GOFER_BASE_URL {remote.base_url} fails: {problem}")
    return Finding("ok", "stack", f"remote, at {remote.base_url}")


def _servers() -> Finding:
    if cache.is_fetched():
        names = "Temporal, PostgreSQL, MinIO, Vault, Mailpit"
        return Finding("ok", "servers", f"{names} in {cache.bin_dir()}")
    root = cache.root()
    nearest = next(folder for folder in (root, *root.parents) if os.access(folder, os.F_OK))
    if not os.access(nearest, os.W_OK) or shutil.disk_usage(nearest).free < _NEEDED_BYTES:
        detail = f"{root} can't take 2 GB of servers. Set GOFER_CACHE to a folder that can."
        return Finding("missing", "servers", detail)
    return Finding("note", "servers", f"not fetched yet; `gofer up` fetches them into {root}")


def _programs() -> Iterator[Finding]:
    for name, path in system.programs().items():
        if path:
            yield Finding("ok", name, path)
        else:
            advice = system.advice([name])
            yield Finding("missing", name, f"`gofer up` installs it if it may. {advice}")
    if path := find_chromium(headed=True):
        yield Finding("ok", "--headed", path)
    else:
        yield Finding("note", "--headed", "needs a full Chrome or Chromium, and none was found")


def _stack(home: Home) -> Finding:
    if not (stack := home.running()):
        return Finding("note", "stack", f"not running in {home.path}; a command starts it")
    if not background.is_healthy(stack):
        return Finding("missing", "stack", f"{stack.base_url} is unhealthy. See `gofer logs`.")
    return Finding("ok", "stack", f"running at {stack.base_url}")


def _model(home: Home) -> Finding:
    settings: dict[str, str] = {}
    if stack := home.running():
        try:
            shown = connection.connect_to(home, stack).operator("GET", "/operator/config")
        except Failure as failure:
            return Finding("note", "model", f"unknown: {failure}")
        settings = {setting["name"]: setting["value"] for setting in shown}
    settings = config_names.from_environment() | settings
    if model := settings.get("GOFER_MODEL"):
        return Finding("ok", "model", model)
    for name in ("GOFER_MODEL_ROUTES", *config_names.PROVIDER_KEYS.values()):
        if name in settings:
            return Finding("ok", "model", f"chosen by {name}")
    if not stack and home.data.exists():
        return Finding("note", "model", "none in this shell; `gofer config list` shows a saved one")
    return Finding(
        "missing",
        "model",
        "Export a provider's key, such as ANTHROPIC_API_KEY or OPENAI_API_KEY, or run `gofer "
        "config set model NAME` and `gofer config set model-api-key`. Replays need no model.",
    )
