"""Temporal's single-process server, with its UI."""

import json
import subprocess
from functools import cached_property

from gofer_cli.stack import cache
from gofer_cli.stack.ports import HOST
from gofer_cli.stack.servers.base import Server, call

_DYNAMIC_CONFIG = {
    # Together these take an activity's round trip from 94 ms to 25 ms.
    "history.transferProcessorMaxPollRPS": 1000,
    "matching.numTaskqueueReadPartitions": 1,
    "matching.numTaskqueueWritePartitions": 1,
    "system.enableActivityEagerExecution": True,
    "frontend.enableServerVersionCheck": False,
}


class Temporal(Server):
    name = "temporal"

    @cached_property
    def ui_port(self) -> int:
        return self.new_port()

    def launch(self) -> subprocess.Popen[bytes]:
        command = [
            str(cache.bin_dir() / "temporal"),
            "server",
            "start-dev",
            "--db-filename=temporal.db",
            "--sqlite-pragma=journal_mode=WAL",  # as durable, with fewer writes to wait for
            f"--ip={HOST}",
            f"--port={self.port}",
            f"--ui-port={self.ui_port}",
            *(f"--dynamic-config-value={k}={json.dumps(v)}" for k, v in _DYNAMIC_CONFIG.items()),
        ]
        env = {"HOME": str(self.data), "TEMPORAL_VERSION_CHECK_DISABLED": "1"}
        return self.children.spawn(command, self.log, env, cwd=self.data)

    def make_ready(self) -> bool:
        return call(self.ui_port, "GET", "/api/v1/namespaces/default")[0] == 200

    def settings(self) -> dict[str, str]:
        return {"temporal_address": self.address, "temporal_namespace": "default"}
