"""Gofer through the public API of a `gofer up` with default settings: a first run, no routine."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from gofer import Gofer
from gofer_cli.stack import cache

from .. import meter
from ..loopback import free_port
from ..model import MODEL_NAME
from ..workloads import Workload
from .base import BaseDriver, Context


class Driver(BaseDriver):
    dialect = "gofer"
    package = "gofer"
    venv = Path(sys.prefix)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        if not cache.is_fetched():
            raise SystemExit("Gofer can't fetch its servers in here; run bench/make.sh setup")
        self.home = context.directory / "gofer"
        self.peer.env |= {
            "GOFER_HOME": str(self.home),
            "GOFER_CACHE": str(cache.root()),
            "GOFER_CHROMIUM": str(context.chromium),
            "GOFER_ALLOW_HOSTS": "127.0.0.1",
        }
        if context.model_url:
            self.peer.env |= {"GOFER_MODEL": MODEL_NAME, "GOFER_MODEL_BASE_URL": context.model_url}

    def command(self, *arguments: str) -> subprocess.Popen[str]:
        return self.peer.spawn(self.venv / "bin/gofer", *arguments)

    def start(self) -> None:
        port = free_port()
        self.stack = self.command("up", "--port", str(port))
        deadline = time.monotonic() + self.context.timeout_s
        while not _is_healthy(port):
            if self.stack.poll() is not None or time.monotonic() > deadline:
                log = (self.context.directory / "output.log").read_text()
                raise RuntimeError(f"gofer up did not start:\n{log}")
            time.sleep(0.02)
        client = json.loads((self.home / "client.json").read_text())
        self.api = Gofer(client["base_url"], client["api_key"])

    def prepare(self, url: str, workload: Workload) -> None:
        for routine in self.api.routines.list():
            self.api.routines.delete(routine.routine_id)

    def close_browser(self) -> None:
        """With Playwright's driver, which Gofer also starts on first use."""
        for names in (meter.BROWSERS, ["node"]):  # in turn: the driver reports the browser's end
            meter.wait_until_quiet()
            meter.end([each for each in meter.descendants() if meter.is_named(each, *names)])

    def run(self, url: str, goal: str) -> str:
        return self.wait(self.api.run_task(goal, url=url).run_id)

    def wait(self, run_id: str) -> str:
        overdue = threading.Timer(self.context.timeout_s, self.api.cancel, [run_id])
        overdue.start()
        try:
            run = self.api.wait(run_id)  # on the event stream
        finally:
            overdue.cancel()
        return f"{run.status}: {run.failure_reason}" if run.failure_reason else run.status


def agent_for(url: str, workload: Workload) -> dict[str, Any]:
    block = {
        "block_type": "navigation",
        "label": "task",
        "url": url,
        "navigation_goal": workload.template,
    }
    kind = {"parameter_type": "workflow", "workflow_parameter_type": "string"}
    parameters = [{"key": key, **kind} for key in workload.inputs]
    return {
        "title": "Benchmark",
        "workflow_definition": {"parameters": parameters, "blocks": [block]},
    }


@contextmanager
def running(args: argparse.Namespace, model_url: str, **env: str) -> Iterator[Driver]:
    """A started stack in a scratch directory, for the benchmarks of Gofer alone."""
    with tempfile.TemporaryDirectory() as scratch:
        driver = Driver(Context(Path(scratch), Path(args.chromium), model_url, args.timeout))
        driver.peer.env |= env
        try:
            driver.start()
            yield driver
        finally:
            meter.end_descendants()


def _is_healthy(port: int) -> bool:
    with suppress(ConnectionError), closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", "/healthz")
        return connection.getresponse().status == 200
    return False
