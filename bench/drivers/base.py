"""What the runner needs from a framework."""

from __future__ import annotations

import json
import os
import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from .. import isolation
from ..workloads import Workload

WORKERS = Path(__file__).parent.parent / "workers"


@dataclass(frozen=True)
class Context:
    directory: Path  # scratch space: working directory, home, logs
    chromium: Path
    model_url: str
    timeout_s: float


class Peer:
    """A distribution installed in its own venv, by default `$BENCH_PEERS/<package>`."""

    def __init__(self, package: str, context: Context, venv: Path | None = None) -> None:
        self.package = package
        self.context = context
        self.venv = venv or Path(os.environ["BENCH_PEERS"], package).absolute()
        self.env = isolation.environment(context.directory)

    def version(self) -> str:
        code = f"import importlib.metadata as m; print(m.version({self.package!r}))"
        return subprocess.check_output([self.venv / "bin/python", "-c", code], text=True).strip()

    def spawn(
        self, *arguments: str | Path, program: Path | None = None, **options: Any
    ) -> subprocess.Popen[str]:
        """Start `program`, or else the venv's Python, logging to `output.log`."""
        command = [program or self.venv / "bin/python", *arguments]
        with (self.context.directory / "output.log").open("a") as log:
            options = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, **options}
            return subprocess.Popen(
                command, cwd=self.context.directory, env=self.env, text=True, **options
            )


def exchange(worker: subprocess.Popen[str], task: dict[str, Any] | None = None) -> str:
    """Send a task, if any, as one line of JSON, and return the worker's next line."""
    assert worker.stdout
    if task:
        print(json.dumps(task), file=worker.stdin, flush=True)
    if line := worker.stdout.readline():
        return line.strip()
    raise RuntimeError("the worker exited; run with --keep and see its output.log")


class BaseDriver(ABC):
    """Runs its framework in child processes; the runner meters them and ends them."""

    dialect: ClassVar[str]  # module name under `dialects/`
    package: ClassVar[str]  # distribution name, and the name of its venv
    venv: ClassVar[Path | None] = None
    may_call_model: ClassVar[bool] = True  # if not, a run that makes a call has failed
    learns_on_other_values: ClassVar[bool] = False  # `prepare` gets the layout with other values

    def __init__(self, context: Context) -> None:
        self.context = context
        self.peer = Peer(self.package, context, self.venv)

    @abstractmethod
    def start(self) -> None:
        """Return once the framework can accept a task."""

    def prepare(self, url: str, workload: Workload) -> None:  # noqa: B027
        """Optional untimed work before each run. The site and counters are reset afterwards."""

    def open_browser(self) -> None:  # noqa: B027
        """Untimed, before a warm run: have a browser open, with no page or cookie of the last."""

    @abstractmethod
    def close_browser(self) -> None:
        """Untimed, before a cold run: have no browser, so that the run must start one."""

    def run_workload(self, url: str, workload: Workload) -> str:
        return self.run(url, workload.goal)

    @abstractmethod
    def run(self, url: str, goal: str) -> str:
        """Submit the task, wait for its result, and return the framework's own verdict."""


class WorkerDriver(BaseDriver):
    """A library, in a long-lived worker so that imports are not billed to a task."""

    def start_worker(self, script: str, *arguments: str | Path) -> None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._worker = self.peer.spawn(WORKERS / script, *arguments, **pipes)
        exchange(self._worker)

    def ask(self, do: str, **task: Any) -> str:
        return exchange(self._worker, {"do": do, **task})

    def open_browser(self) -> None:
        self.ask("reset")

    def close_browser(self) -> None:
        self.ask("close")
