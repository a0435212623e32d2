"""NATS, with JetStream."""

import socket
import subprocess

from gofer_cli.stack import system
from gofer_cli.stack.files import write_private
from gofer_cli.stack.ports import HOST
from gofer_cli.stack.servers.base import USER, Server
from gofer_common import access


class Nats(Server):
    name = "nats"

    def launch(self) -> subprocess.Popen[bytes]:
        config = self.data / "nats.conf"
        password = f'"{self.passwords.nats}"'
        owner = f"{{ user: {USER}, password: {password} }}"
        write_private(config, access.nats_authorization(lambda _: password, owner) + "\n")
        command = [
            system.find_nats() or system.NATS,
            f"--config={config}",
            f"--addr={HOST}",
            f"--port={self.port}",
            "--jetstream",
            f"--store_dir={self.data}",
        ]
        return self.children.spawn(command, self.log, {})

    def make_ready(self) -> bool:
        with socket.create_connection((HOST, self.port), timeout=5) as connection:
            return connection.recv(4) == b"INFO"

    def settings(self) -> dict[str, str]:
        return {"nats_url": f"nats://{USER}:{self.passwords.nats}@{self.address}"}
