"""Puts a file in its place without overwriting another, so that a repeat changes nothing."""

import hashlib
from collections.abc import AsyncIterator
from pathlib import PurePosixPath
from typing import Literal, Protocol

from gofer_common.errors import ConflictError
from gofer_common.tables import Artifact
from gofer_orchestrator.http_calls.services import patiently

Holding = Literal["nothing", "same", "other", "unreadable"]


class Target(Protocol):
    """One folder."""

    async def holds(self, name: str, file: Artifact) -> Holding: ...

    async def put(self, name: str, file: Artifact, replace: bool) -> bool:
        """False if the name is taken, and nothing was written."""

    def uri(self, name: str) -> str: ...


async def deliver(target: Target, file: Artifact, overwrite: bool) -> str:
    """Returns the file's URI."""
    path = PurePosixPath(file.filename)
    # The second name comes from the content, so every later try finds the same one.
    names = (file.filename, f"{path.stem} ({file.sha256[:8]}){path.suffix}")

    async def attempt() -> str:
        for name in names:
            if await _place(target, name, file, overwrite):
                return target.uri(name)
        raise ConflictError(f"Other files are at {' and '.join(map(target.uri, names))}.")

    return await patiently(attempt)


async def _place(target: Target, name: str, file: Artifact, overwrite: bool) -> bool:
    held = await target.holds(name, file)
    if held == "same":
        return True
    if held == "other" and not overwrite:
        return False
    if await target.put(name, file, overwrite):
        return True
    held = await target.holds(name, file)
    if held == "unreadable":
        raise ConflictError(
            f"{target.uri(name)} exists, and these keys may not read it to see whether it is the "
            "same file. Let them read it, choose another path, or set overwrite: true."
        )
    return held == "same"


async def compare(content: AsyncIterator[bytes], file: Artifact) -> Holding:
    digest, size = hashlib.sha256(), 0
    async for chunk in content:
        digest.update(chunk)
        if (size := size + len(chunk)) > file.size:
            return "other"
    return "same" if digest.hexdigest() == file.sha256 else "other"
