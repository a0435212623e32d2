"""Work in the background, whose failure must not fail what it serves."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any

log = logging.getLogger(__name__)


class Chores:
    def __init__(self, on_failure: str) -> None:
        self.tasks: set[asyncio.Task[None]] = set()
        self._on_failure = on_failure

    def spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[None]:
        async def logged() -> None:
            try:
                await work
            except Exception:
                log.exception(self._on_failure)

        task = asyncio.create_task(logged())
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return task

    async def finish(self) -> None:
        while self.tasks:
            await asyncio.wait(self.tasks)

    async def cancel(self) -> None:
        for task in self.tasks:
            task.cancel()
        await self.finish()
