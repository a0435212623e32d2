"""A real `gofer up`, in a home of its own."""

import json
import os
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

from gofer_cli.stack.home import Home
from gofer_common.config_names import NAMES
from gofer_common.settings import Settings

GOFER = str(Path(sys.executable).with_name("gofer"))
_ABOUT_THIS_MACHINE = ("GOFER_CACHE", "GOFER_CHROMIUM")


def wait_for(condition, what, seconds=60):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still waiting for {what}."
        time.sleep(0.05)
    return value


def alive(processes):
    """Those that still run. An orphan stays a zombie where nothing reaps it, as in a container."""
    living = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                living.append(process)
    return living


def error_of(result, exit_code=1):
    """The one line that a failed command printed."""
    assert result.returncode == exit_code, result
    [line] = result.stderr.splitlines()
    assert line.startswith("error: ")
    return line


class Stack:
    command = (GOFER,)

    def __init__(self, home, env=None):
        """`env` is added to the environment of `gofer up`."""
        self.home = Path(home)
        self.env = {"GOFER_ALLOW_HOSTS": "127.0.0.1", **(env or {})}
        self.output = self.home.with_name(f"{self.home.name}.out")
        self.port = 0  # a free one at first, and the same one after a restart
        self.process = None

    def launch(self):
        with self.output.open("w") as output:
            self.process = subprocess.Popen(
                [*self.command, "up", "--port", str(self.port)],
                env=self.environment(self.env),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

    def start(self):
        self.launch()

        def ready():
            assert self.process.poll() is None, f"`gofer up` ended:\n{self.output.read_text()}"
            return self.running

        try:
            running = wait_for(ready, "the stack", seconds=280)  # a first start fetches the servers
        except BaseException:
            self.process.kill()
            raise
        self.base_url = running.base_url
        self.operator_key = running.operator_key
        self.settings = Settings(**running.settings)
        self.port = self.settings.port
        return self

    def stop(self):
        """SIGTERM. Returns the exit code."""
        self.process.terminate()
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()

    def kill(self):
        """`kill -9` of `gofer up` alone."""
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    @property
    def running(self):
        return Home(self.home).running()

    @property
    def api_key(self):
        """The key of the organization `default`."""
        return json.loads((self.home / "client.json").read_text())["api_key"]

    def environment(self, env=None):
        """None of the developer's own keys or settings, so that no test reaches a real model."""
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name in _ABOUT_THIS_MACHINE or not (name.startswith("GOFER_") or name in NAMES)
        }
        return {**inherited, "GOFER_HOME": str(self.home), **(env or {})}

    def gofer(self, *args, env=None, input="", cwd=None):
        """Run a command on this home. With GOFER_API_KEY in `env`, it acts as that organization."""
        return subprocess.run(
            [GOFER, *map(str, args)],
            env=self.environment(env),
            input=input,
            cwd=cwd,
            capture_output=True,
            text=True,
            timeout=240,
        )

    def operator(self, method, path, body=None):
        headers = {"x-operator-key": self.operator_key}
        with self._client(headers) as client:
            response = client.request(method, path, json=body)
        assert response.is_success, response.text
        return response.json()

    def configure(self, **values):
        """Save settings by their environment names. None removes one."""
        texts = {name: None if value is None else str(value) for name, value in values.items()}
        self.operator("PUT", "/operator/config", {"source": "saved", "values": texts})

    def new_org(self):
        """A fresh organization's API key."""
        body = {"name": f"test-{uuid.uuid4().hex}"}
        return self.operator("POST", "/operator/organizations", body)["api_key"]

    def set_quotas(self, name, **quotas):
        return self.operator("PATCH", f"/operator/organizations/{name}/quotas", quotas)

    def client(self, api_key):
        return self._client({"x-api-key": api_key})

    def _client(self, headers):
        # Plain HTTP on loopback: loading the certificates would cost more than most requests.
        return httpx.Client(
            base_url=self.base_url, headers=headers, timeout=60, trust_env=False, verify=False
        )
