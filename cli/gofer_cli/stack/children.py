"""The servers' processes, none of which outlives this one."""

import os
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from gofer_cli.failure import Failure
from gofer_cli.stack.files import try_lock

# However this process ends, the kernel closes the pipe, and the shell kills its process group.
_KEEPER = ["/bin/sh", "-c", "read _; kill -s KILL 0"]
_LEFTOVERS_S = 10


class Children:
    """One process group, apart from the terminal's so that Ctrl-C stops the services first.

    Every member inherits a lock, so a later start can tell when the last of them has gone.
    """

    def __init__(self, lock_path: Path) -> None:
        self._lock = lock_path.open("a")
        self._outlast_leftovers(lock_path)
        self.keeper = subprocess.Popen(
            _KEEPER,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
            env={},
        )
        lock_path.write_text(str(self.keeper.pid))

    def _outlast_leftovers(self, lock_path: Path) -> None:
        started = time.monotonic()
        while not try_lock(self._lock):
            waited = time.monotonic() - started
            if waited > _LEFTOVERS_S:
                raise Failure(f"An earlier stack's servers won't end. They hold {lock_path} open.")
            if waited > 1:  # their keeper was killed too
                with suppress(ProcessLookupError):
                    os.killpg(int(lock_path.read_text()), signal.SIGKILL)
            time.sleep(0.02)

    def spawn(
        self, command: Sequence[str | Path], log: Path, env: Mapping[str, str], **options: Any
    ) -> subprocess.Popen[bytes]:
        """The child gets `env` alone: the user's keys and proxies are none of its business."""
        options.setdefault("stdin", subprocess.DEVNULL)
        with log.open("ab") as output:
            return subprocess.Popen(
                command,
                stdout=output,
                stderr=output,
                env={"PATH": os.defpath, **env},
                process_group=self.keeper.pid,
                pass_fds=[self._lock.fileno()],
                umask=0o077,
                **options,
            )

    def close(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.keeper.pid, signal.SIGKILL)
        self.keeper.communicate()
        self._lock.close()
