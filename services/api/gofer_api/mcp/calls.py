"""What every tool works with."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mcp.server.mcpserver import Context
from starlette.requests import Request

from gofer import AsyncGofer

Connect = Callable[[Request | None], AsyncGofer]  # there is no request over stdio


@dataclass(frozen=True)
class Reach:
    connect: Connect


Call = Context[Reach, Request]


def gofer_of(call: Call) -> AsyncGofer:
    context = call.request_context
    return context.lifespan_context.connect(context.request)


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)


def filled(**fields: Any) -> dict[str, Any]:
    """Without those that say nothing."""
    return {name: value for name, value in fields.items() if value}
