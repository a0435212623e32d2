"""A file in a scratch folder, and jobs on it in a process that may crash or be killed."""

import asyncio
import os
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from pydantic_core import from_json, to_json

from gofer_common.errors import InvalidError
from gofer_common.tables import Artifact
from gofer_orchestrator import files
from gofer_orchestrator.context import Context
from gofer_orchestrator.documents import limits

T = TypeVar("T")
R = TypeVar("R")

_AT_ONCE = 4
_PROCESSES = max(4, os.cpu_count() or 1)
_slots: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore] = WeakKeyDictionary()


@dataclass(frozen=True)
class Workspace:
    folder: Path  # the file is `source` in it, and jobs write beside it
    name: str

    async def do(self, job: str, **arguments: Any) -> Any:
        """`job` is one of `readers.__main__.JOBS`."""
        loop = asyncio.get_running_loop()
        async with _slots.setdefault(loop, asyncio.Semaphore(_PROCESSES)):
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "gofer_orchestrator.documents.readers", job),
                cwd=self.folder,
                env={name: os.environ[name] for name in {"HOME", "PYTHONPATH"} & set(os.environ)},
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
            )
            try:
                async with asyncio.timeout(limits.TIME_S):
                    said, _ = await process.communicate(to_json(arguments))
            except TimeoutError:
                raise self.fault(f"took more than the limit of {limits.TIME_S} s to read") from None
            finally:
                with suppress(ProcessLookupError):
                    process.kill()
                await process.wait()
        if process.returncode:
            raise self.fault(
                "stopped its reader: it is damaged, or needs more than the limit of "
                f"{limits.MEMORY_BYTES // 1024**3} GB of memory"
            )
        reply = from_json(said)
        if "fault" in reply:
            raise self.fault(reply["fault"])
        return reply["result"]

    def fault(self, predicate: str) -> InvalidError:
        return InvalidError(f"{self.name} {predicate}.")

    async def read(self, made: str) -> bytes:
        return await asyncio.to_thread((self.folder / made).read_bytes)

    async def save(self, ctx: Context, made: str, filename: str) -> Artifact:
        with (self.folder / made).open("rb") as file:
            return await files.save(ctx, filename, file)


@asynccontextmanager
async def opened(ctx: Context, file_url: str) -> AsyncIterator[Workspace]:
    """`file_url` is a block's field, not yet rendered."""
    file_url = ctx.variables.by_key(file_url)
    artifact = await files.resolve(ctx, await ctx.variables.render(file_url))
    space = Workspace(Path(tempfile.mkdtemp(prefix="gofer-document-")), artifact.filename)
    try:
        if artifact.size > limits.FILE_BYTES:
            raise space.fault(f"is {artifact.size:,} bytes; the limit is {limits.FILE_BYTES:,}")
        with (space.folder / "source").open("wb") as file:
            async for chunk in ctx.platform.store.stream(artifact.key):
                file.write(chunk)
        yield space
    finally:
        await asyncio.to_thread(shutil.rmtree, space.folder, ignore_errors=True)


async def each(work: Callable[[T], Awaitable[R]], items: Iterable[T]) -> list[R]:
    """A few at a time, with the results in order. The first failure ends the rest."""
    turns = asyncio.Semaphore(_AT_ONCE)

    async def in_turn(item: T) -> R:
        async with turns:
            return await work(item)

    tasks = [asyncio.create_task(in_turn(item)) for item in items]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
