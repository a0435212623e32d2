"""Private files and locks."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from gofer_cli.failure import notice


def write_private(path: Path, text: str) -> None:
    """Mode 0600, and whole or not at all, even if the power fails."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent, prefix=".", delete=False) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)
    sync_folder(path.parent)


def sync_folder(path: Path) -> None:
    folder = os.open(path, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def try_lock(file: IO[str]) -> bool:
    """The lock lasts until every process that has this open file closes it or dies."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def locked(path: Path, while_waiting: str = "") -> Iterator[None]:
    with path.open("a") as file:
        if not try_lock(file):
            if while_waiting:
                notice(while_waiting)
            fcntl.flock(file, fcntl.LOCK_EX)
        yield
