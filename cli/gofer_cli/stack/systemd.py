"""A systemd unit that runs the local stack from boot."""

import getpass
import hashlib
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from gofer_cli.failure import Failure, Invalid
from gofer_cli.stack import cache
from gofer_cli.stack.home import Home

_PASSED_ON = ("PATH", "GOFER_CHROMIUM", "GOFER_PUBLIC_URL", "GOFER_ALLOW_HOSTS")  # no secrets


@dataclass(frozen=True)
class Unit:
    """Root's is a system unit, and anyone else's a user unit."""

    home: Home
    is_system: bool

    @property
    def name(self) -> str:
        if self.home.path == Path("~/.gofer").expanduser().resolve():
            return "gofer.service"
        return f"gofer-{hashlib.sha256(bytes(self.home.path)).hexdigest()[:8]}.service"

    @property
    def path(self) -> Path:
        if self.is_system:
            return Path("/etc/systemd/system", self.name)
        config = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser()
        return config / "systemd/user" / self.name

    def text(self, port: int) -> str:
        environment = {name: os.environ[name] for name in _PASSED_ON if os.environ.get(name)}
        environment |= {"GOFER_HOME": str(self.home.path), "GOFER_CACHE": str(cache.root())}
        lines = [
            "[Unit]",
            "Description=Gofer's local stack",
            *(["Wants=network-online.target", "After=network-online.target"] * self.is_system),
            "",
            "[Service]",
            *(["User=root"] * self.is_system),  # which sets HOME
            *(f"Environment={_quoted(f'{name}={value}')}" for name, value in environment.items()),
            f"ExecStart={_quoted(sys.executable)} -P -m gofer_cli up --port {port}",
            "Restart=on-failure",
            "RestartSec=5",
            "KillMode=mixed",  # the stack stops its servers itself, in order
            "TimeoutStopSec=60",
            "",
            "[Install]",
            f"WantedBy={'multi-user' if self.is_system else 'default'}.target",
        ]
        return "\n".join(lines) + "\n"

    def systemctl(self, *arguments: str) -> None:
        _run("systemctl", *([] if self.is_system else ["--user"]), *arguments)

    def linger(self) -> None:
        """Without this, a user's units run only while the user is logged in."""
        if not self.is_system:
            _run("loginctl", "enable-linger", getpass.getuser())


def _quoted(text: str) -> str:
    if not text.isprintable():
        raise Invalid(f"A unit can't hold the control character in {text!r}.")
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def _run(*command: str) -> None:
    if not shutil.which(command[0]):
        raise Failure(f"There is no {command[0]} here. Have this system start `gofer up` at boot.")
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise Failure(f"`{' '.join(command)}` failed: {' '.join(done.stderr.split())}")
