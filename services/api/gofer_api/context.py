"""What routes need, given to them as dependencies."""

import asyncio
from dataclasses import dataclass, field
from typing import Annotated, cast

from fastapi import Depends, Request
from temporalio.client import Client

from gofer_common.platform import Platform


@dataclass(frozen=True)
class Context:
    platform: Platform
    temporal: Client
    closing: asyncio.Event = field(default_factory=asyncio.Event)


async def _context(request: Request) -> Context:
    return cast(Context, request.app.state.context)


async def _platform(request: Request) -> Platform:
    return (await _context(request)).platform


AppContext = Annotated[Context, Depends(_context)]
AppPlatform = Annotated[Platform, Depends(_platform)]
