"""Starts the guest program in bubblewrap."""

import asyncio
import errno
import os
import platform
import shutil
import struct
import sys
from contextlib import suppress
from functools import cache
from importlib.resources import files

from gofer_common import bubblewrap
from gofer_common.errors import GoferError
from gofer_common.packing import MAX_BYTES

MEMORY_MB = 1024
_SCRATCH_BYTES = 64 * 1024**2
# By machine: its audit number, and the calls that would get around the limits of one process:
# clone, clone3, fork, vfork, memfd_create, shmget, msgget and io_uring_setup.
_REFUSED_CALLS = {
    "x86_64": (0xC000003E, (56, 435, 57, 58, 319, 29, 68, 425)),
    "aarch64": (0xC00000B7, (220, 435, 279, 194, 186, 425)),
}


class NoSandboxError(GoferError):
    category = "no_sandbox"

    @classmethod
    def because(cls, cause: str) -> "NoSandboxError":
        return cls(f"Code runs only in a sandbox, and {cause}. The code was not run.")


class Jails:
    """Keeps one unused sandbox started once code has run, since starting takes most of its time."""

    def __init__(self) -> None:
        self._spare: asyncio.Task[asyncio.subprocess.Process] | None = None

    async def take(self) -> asyncio.subprocess.Process:
        spare, self._spare = self._spare, None
        process = await (spare or start())
        if spare and process.returncode is not None:
            process = await start()
        self._spare = self._spare or asyncio.create_task(start())
        return process

    async def close(self) -> None:
        with suppress(NoSandboxError, ProcessLookupError):
            if self._spare:
                process = await self._spare
                process.kill()
                await process.communicate()


async def start() -> asyncio.subprocess.Process:
    bwrap = shutil.which("bwrap")
    if bwrap is None or platform.machine() not in _REFUSED_CALLS or sys.platform != "linux":
        raise NoSandboxError.because(
            "that needs bubblewrap (`bwrap`) on the orchestrator's PATH, on x86-64 or Arm64 Linux"
        )
    rules, writer = os.pipe()
    os.write(writer, _seccomp_filter())
    os.close(writer)
    try:
        return await asyncio.create_subprocess_exec(
            *(bwrap, "--seccomp", str(rules), *_arguments()),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            env={},
            pass_fds=[rules],
            limit=MAX_BYTES,
        )
    finally:
        os.close(rules)


@cache
def _arguments() -> list[str]:
    guest = files(__package__).joinpath("guest.py").read_text()
    return [*bubblewrap.around_python(_SCRATCH_BYTES), guest]


def _seccomp_filter() -> bytes:
    """Classic BPF. A process limit wouldn't do: the kernel doesn't apply it to root."""
    architecture, refused = _REFUSED_CALLS[platform.machine()]
    load, if_equal, if_at_least, answer = 0x20, 0x15, 0x35, 0x06
    allow, deny = 0x7FFF0000, 0x00050000 | errno.EPERM
    count = len(refused)
    program = [
        (load, 0, 0, 4),
        (if_equal, 0, count + 3, architecture),
        (load, 0, 0, 0),
        (if_at_least, count + 1, 0, 0x40000000),  # the x32 numbering of the same calls
        *((if_equal, count - index, 0, call) for index, call in enumerate(refused)),
        (answer, 0, 0, allow),
        (answer, 0, 0, deny),
    ]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in program)
