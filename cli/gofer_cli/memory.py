"""Gives memory back to the system once a spell of work is over.

glibc keeps what has been freed, and a video's frames or a large output are tens of megabytes.
Without this, a process stays as large as its busiest moment.
"""

import asyncio
import ctypes
import gc
import platform
import time

_LOOK_S = 2
_WORK_S = 0.1  # of CPU time between two looks; leases and polls take less
_M_ARENA_MAX = -8
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def use_one_heap() -> None:
    """A thread's own heap can't be trimmed whole, and Python's threads take turns anyway."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


async def trim_when_idle() -> None:
    has_worked = True
    while _GLIBC:
        before = time.process_time()
        await asyncio.sleep(_LOOK_S)
        is_working = time.process_time() - before > _WORK_S
        if has_worked and not is_working:
            gc.collect()
            await asyncio.to_thread(_GLIBC.malloc_trim, 0)
        has_worked = is_working
