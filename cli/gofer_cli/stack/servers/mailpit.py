"""Mailpit, which keeps the stack's email until the operator names a real mail server."""

import socket
import subprocess
from functools import cached_property

from gofer_cli.stack import cache
from gofer_cli.stack.ports import HOST
from gofer_cli.stack.servers.base import USER, Server, call


class Mailpit(Server):
    name = "mailpit"

    @cached_property
    def ui_port(self) -> int:
        return self.new_port()

    def launch(self) -> subprocess.Popen[bytes]:
        env = {
            "MP_SMTP_AUTH": f"{USER}:{self.passwords.mailpit_smtp}",
            "MP_UI_AUTH": f"{USER}:{self.passwords.mailpit_ui}",
        }
        command = [
            str(cache.bin_dir() / "mailpit"),
            "--database=mail.db",
            "--max=0",  # by default it deletes all but the newest 500
            f"--smtp={self.address}",
            f"--listen={HOST}:{self.ui_port}",
            "--smtp-auth-allow-insecure",
            "--smtp-disable-rdns",
            "--disable-version-check",
            "--block-remote-css-and-fonts",
        ]
        return self.children.spawn(command, self.log, env, cwd=self.data)

    def make_ready(self) -> bool:
        socket.create_connection((HOST, self.port)).close()
        return call(self.ui_port, "GET", "/readyz")[0] == 200

    def settings(self) -> dict[str, str]:
        return {
            "mailpit_smtp_url": f"smtp://{USER}:{self.passwords.mailpit_smtp}@{self.address}",
            "mailpit_url": f"http://{HOST}:{self.ui_port}",
        }
