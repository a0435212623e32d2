"""A stack whose five services are processes of their own, so that each can be killed alone."""

import json
import subprocess
import sys
from contextlib import suppress

import httpx
import psutil

from gofer_cli.hosting import SERVICES
from tests.support.site import free_port
from tests.support.stack import GOFER, Stack, wait_for

_SERVERS_ONLY = "from gofer_cli import hosting, main; hosting.SERVICES.clear(); main.main()"


def kill_tree(pid):
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.kill()


class SplitStack(Stack):
    command = (sys.executable, "-c", _SERVERS_ONLY)

    def __init__(self, home, env=None):
        super().__init__(home, env)
        self.services = {}
        self.api_port = free_port()

    def start(self):
        super().start()
        self.base_url = f"http://127.0.0.1:{self.api_port}"
        for name in SERVICES:
            self._spawn(name)
        for name in SERVICES:
            self._await(name)
        return self

    def stop(self):
        for process in self.services.values():
            kill_tree(process.pid)
            process.wait()
        return super().stop()

    def restart(self, name):
        """`kill -9` of a service, a server, "chromium" or "everything", and its next start."""
        if name == "everything":
            for process in (*self.services.values(), self.process):
                kill_tree(process.pid)
                process.wait()
            self.start()
        elif name == "chromium":
            for child in psutil.Process(self.services["browser-worker"].pid).children(True):
                with suppress(psutil.NoSuchProcess):
                    if "chrom" in child.name():
                        child.kill()
        elif name in self.services:
            kill_tree(self.services[name].pid)
            self.services[name].wait()
            self._spawn(name)
            self._await(name)
        else:
            name = name.removeprefix("server:")
            pid = self.running.servers[name]["pid"]
            kill_tree(pid)
            wait_for(lambda: self.running.servers[name]["pid"] != pid, f"a new {name}")
        wait_for(self._healthy, "the api")

    def _healthy(self):
        with suppress(httpx.HTTPError):
            return httpx.get(f"{self.base_url}/healthz", trust_env=False).is_success

    def _spawn(self, name):
        settings = self.running.settings | {"port": self.api_port, "public_url": self.base_url}
        env = {
            f"GOFER_{key.upper()}": value if isinstance(value, str) else json.dumps(value)
            for key, value in settings.items()
        }
        log = self.home / f"{name}.out"
        with log.open("a") as output:
            self.services[name] = subprocess.Popen(
                [GOFER, "serve", name],
                env=self.environment(self.env | env),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self.services[name].log = log, log.stat().st_size

    def _await(self, name):
        process = self.services[name]
        log, start = process.log

        def ready():
            said = log.read_bytes()[start:].decode()
            assert process.poll() is None, said
            return f"{name} is ready" in said

        wait_for(ready, name, seconds=120)
