"""The SDK and the API have the same routes, and the SDK's two clients the same source."""

import inspect
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import get_origin

import httpx
from pydantic import BaseModel

from gofer import Gofer, GoferError, Operator
from gofer.sync.transport import Resource

ROOT = Path(__file__).parents[2]
NOT_IN_THE_SDK = (
    "/healthz",
    "/auth/",  # a browser's cookie
    # Skyvern's forms of what `answer`, `routines` and `agents` do.
    "/v1/workflows/runs/{run_id}/continue",
    "/v1/scripts",
    # And of reading tags, several at a time.
    "/v1/workflow-tags",
    "/v1/run-tags",
)
# What a parameter is given, where "x" or its default would not reach a route.
ARGUMENTS = {"into": BytesIO(), "content": b"x", "pinned": False, "agent_id": "x"}


def sample(kind):
    if inspect.isclass(kind) and issubclass(kind, BaseModel):
        fields = {name: sample(field.annotation) for name, field in kind.model_fields.items()}
        return kind.model_construct(**fields)
    return {} if get_origin(kind) in (dict, Mapping) else "x"


def methods(resource):
    for name, member in inspect.getmembers(resource):
        if name.startswith("_") or (hasattr(resource, "base_url") and name in ("request", "close")):
            continue
        if isinstance(member, Resource):
            yield from methods(member)
        elif inspect.ismethod(member):
            yield member


def requests_of(client_class):
    sent = set()

    def refuse(request):
        sent.add((request.method, request.url.path))
        return httpx.Response(404, json={"detail": "Recorded."})

    http = httpx.Client(transport=httpx.MockTransport(refuse))
    for method in methods(client_class("http://gofer.invalid", "key", http=http)):
        named = [p for p in inspect.signature(method).parameters.values() if "*" not in str(p)[0]]
        required = {p.name: sample(p.annotation) for p in named if p.default is p.empty}
        special = {p.name: ARGUMENTS[p.name] for p in named if p.name in ARGUMENTS}
        if "content" in required:
            del special["content"]
        for arguments in (required | special, required):
            with suppress(GoferError, FileNotFoundError):
                if isinstance(result := method(**arguments), Iterator):
                    next(result)
    return sent


def test_every_route_has_a_method_and_every_method_a_route(anonymous, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    routes = {
        (method.upper(), path)
        for path, operations in anonymous.get("/openapi.json").json()["paths"].items()
        for method in operations
        if not path.startswith(NOT_IN_THE_SDK)
    }
    expected = {(method, re.sub(r"{\w+}", "x", path)) for method, path in routes}
    assert requests_of(Gofer) | requests_of(Operator) == expected


def test_the_sync_client_is_current():
    check = [sys.executable, ROOT / "libs/sdk/make_sync.py", "--check"]
    result = subprocess.run(check, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
