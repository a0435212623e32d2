"""A stack that runs apart from the command that started it."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

from gofer_cli.failure import PREFIX, Failure, notice
from gofer_cli.stack import cache, system
from gofer_cli.stack.files import locked
from gofer_cli.stack.home import Home, RunningStack
from gofer_cli.stack.servers.base import call

_POLL_S = 0.03
_START_S = 300
_STOP_S = 40


def start(home: Home) -> RunningStack:
    """The home's stack, once it is ready, whoever started it."""
    home.create()
    with locked(home.locks / "start", "Waiting for the stack, which another command is starting."):
        if stack := _settle(home):
            return stack
        # Here rather than in the stack's process, so that the user sees the progress.
        cache.fetch()
        system.install_missing()
        notice("Starting the local stack in the background; `gofer down` stops it.")
        output = home.log("console")
        with output.open("w") as file:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "gofer_cli", "up", "--as-background"],
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                cwd=home.path,
                env=os.environ | {"GOFER_HOME": str(home.path), "GOFER_CACHE": str(cache.root())},
                start_new_session=True,
            )
        if stack := _settle(home, process):
            return stack
    last = output.read_text(errors="replace").strip().rpartition("\n")[2]
    if last.startswith(PREFIX):
        raise Failure(f"The stack didn't start: {last.removeprefix(PREFIX)}")
    raise Failure(f"The stack ended as it started ({last or 'it was stopped'}). See {output}.")


def _settle(home: Home, starter: subprocess.Popen[bytes] | None = None) -> RunningStack | None:
    """Wait out a start or a stop."""
    deadline = time.monotonic() + _START_S
    while (starter and starter.poll() is None) or home.owner():
        if stack := home.running():
            return stack
        if time.monotonic() > deadline:
            raise Failure(f"The stack isn't ready after {_START_S} s. See `gofer logs`.")
        time.sleep(_POLL_S)
    return None


def stop(home: Home) -> bool:
    """Whether there was a stack to stop."""
    if not (owner := home.owner()):
        return False
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError):
            os.kill(owner, number)
        deadline = time.monotonic() + _STOP_S
        while time.monotonic() < deadline:
            if home.owner() != owner:
                return True
            time.sleep(_POLL_S)
    raise Failure(f"The stack's process, {owner}, won't end.")


def is_healthy(stack: RunningStack) -> bool:
    try:
        return call(stack.settings["port"], "GET", "/healthz")[0] == 200
    except OSError:
        return False
