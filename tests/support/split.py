"""A stack whose services are processes of their own, each with only its own subjects and secrets.

`SplitStack(home, replicas=2)` runs two of each. `split.replicas[name]` holds them, and each can be
stopped, killed, paused and started alone. `gofer up` runs the servers, and restarts one that dies.
"""

import json
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families

from gofer_cli.hosting import SERVICES
from gofer_cli.stack.ports import reserve_free
from gofer_common import access
from tests.support.stack import GOFER, Stack, wait_for

_SERVERS_ONLY = "from gofer_cli import hosting, main; hosting.SERVICES.clear(); main.main()"


def signal_tree(pid, number):
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.send_signal(number)


def kill_tree(pid):
    signal_tree(pid, signal.SIGKILL)


def variables(settings):
    return {
        f"GOFER_{key.upper()}": value if isinstance(value, str) else json.dumps(value)
        for key, value in settings.items()
    }


class Replica:
    """One `gofer serve`. It keeps its ports and its log across restarts."""

    def __init__(self, name, log, env, command=None):
        self.name, self.log = name, log
        self.command = command or [GOFER, "serve", name]
        self._held = ExitStack()  # or another program may take a port while it is down
        self.port, self.monitor_port = (reserve_free(self._held) for _ in range(2))
        self.url = f"http://127.0.0.1:{self.port}"  # of an api
        self.env = env | variables({"port": self.port, "monitor_port": self.monitor_port})
        self.process = None

    def launch(self, **options):
        with self.log.open("a") as output:
            self.process = subprocess.Popen(
                self.command,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                **options,
            )
        return self

    def await_ready(self):
        def ready():
            assert self.process.poll() is None, self.log.read_text()
            return self.probe("/readyz") == 200

        wait_for(ready, self.name, seconds=180)
        return self

    def start(self):
        return self.launch().await_ready()

    def stop(self):
        """SIGTERM, and the exit code once it has drained."""
        self.process.terminate()
        return self.process.wait(180)

    def kill(self):
        if self.process and self.process.poll() is None:
            kill_tree(self.process.pid)
            self.process.wait()

    def pause(self):
        signal_tree(self.process.pid, signal.SIGSTOP)

    def resume(self):
        signal_tree(self.process.pid, signal.SIGCONT)

    def kill_chromium(self, with_driver=False):
        """Returns how many of Playwright's drivers it killed."""
        drivers = 0
        for child in psutil.Process(self.process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                is_driver = with_driver and "run-driver" in child.cmdline()
                if is_driver or "chrom" in child.name():
                    child.kill()
                    drivers += is_driver
        return drivers

    def probe(self, path):
        with suppress(httpx.HTTPError):
            return self._get(path).status_code

    def samples(self):
        families = text_string_to_metric_families(self._get("/metrics").text)
        return [sample for family in families for sample in family.samples]

    def metric(self, name, /, **labels):
        """The sum of the series that have these labels."""
        named = [sample for sample in self.samples() if sample.name == name]
        return sum(sample.value for sample in named if labels.items() <= sample.labels.items())

    def lines(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]

    def _get(self, path):
        url = f"http://127.0.0.1:{self.monitor_port}{path}"
        return httpx.get(url, trust_env=False, verify=False, timeout=30)


class SplitStack(Stack):
    command = (sys.executable, "-c", _SERVERS_ONLY)

    def __init__(self, home, env=None, replicas=1):
        """`replicas` is a number, or one for each service. `base_url` is the first api's."""
        super().__init__(home, env)
        self.counts = dict.fromkeys(SERVICES, replicas) if isinstance(replicas, int) else replicas
        self.replicas = {name: [] for name in SERVICES}

    @property
    def everyone(self):
        return [replica for replicas in self.replicas.values() for replica in replicas]

    def start(self):
        super().start()
        try:
            for name, replicas in self.replicas.items():
                while len(replicas) < self.counts.get(name, 1):
                    replicas.append(Replica(name, self.home / f"{name}-{len(replicas)}.out", {}))
            if self.replicas["api"]:
                self.base_url = self.replicas["api"][0].url
            for replica in self.everyone:
                ports = {"port": replica.port, "monitor_port": replica.monitor_port}
                replica.env = self.environment_of(replica.name) | variables(ports)
                replica.launch()
            for replica in self.everyone:
                replica.await_ready()
        except BaseException:
            self.stop()
            raise
        return self

    def stop(self):
        for replica in self.everyone:
            replica.kill()
        return super().stop()

    def environment_of(self, name):
        """As a deployment gives it: its own NATS user, and no other service's secrets."""
        given = self.running.settings
        nats = urlsplit(given["nats_url"])
        unneeded = access.SECRETS - {*access.ACCESS[name].secrets}
        settings = {key: value for key, value in given.items() if key not in unneeded} | {
            "nats_url": f"nats://{nats.hostname}:{nats.port}",
            "nats_password": nats.password,
            "public_url": self.base_url,
            "reserved_ports": [*given["reserved_ports"], *(r.port for r in self.replicas["api"])],
            "drain_s": 60,
        }
        return self.environment(variables(settings) | self.env)

    def restart(self, name, index=0):
        """`kill -9` of a service, a server, "chromium" or "everything", and its next start."""
        if name == "everything":
            for replica in self.everyone:
                replica.kill()
            kill_tree(self.process.pid)
            self.process.wait()
            self.start()
        elif name == "chromium":
            self.replicas["browser-worker"][index].kill_chromium()
        elif name in self.replicas:
            self.replicas[name][index].kill()
            self.replicas[name][index].start()
        else:
            name = name.removeprefix("server:")
            pid = self.running.servers[name]["pid"]
            kill_tree(pid)
            wait_for(lambda: self.running.servers[name]["pid"] != pid, f"a new {name}")
        wait_for(lambda: self.replicas["api"][0].probe("/readyz") == 200, "the api")
