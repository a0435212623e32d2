"""`gofer service`, with a systemctl and a loginctl that only note their arguments."""

import os
import shlex
import shutil
import subprocess

import pytest

from tests.support.site import free_port
from tests.support.stack import Stack

pytestmark = pytest.mark.slow


def test_the_installed_unit_is_valid_and_starts_the_stack(tmp_path):
    for name in ("systemctl", "loginctl"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" >> {tmp_path}/calls\n')
        (tmp_path / name).chmod(0o755)
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "XDG_CONFIG_HOME": str(tmp_path)}
    stack, port = Stack(tmp_path / "my home"), free_port()

    done = stack.gofer("service", "install", "--user", "--port", port, env=env)

    assert done.returncode == 0, done.stderr
    [unit] = (tmp_path / "systemd/user").iterdir()
    calls = (tmp_path / "calls").read_text()
    assert "loginctl enable-linger" in calls
    assert f"systemctl --user enable {unit.name}" in calls
    if shutil.which("systemd-analyze"):
        checked = subprocess.run(
            ["systemd-analyze", "verify", unit], capture_output=True, text=True
        )
        assert checked.returncode == 0 and unit.name not in checked.stderr, checked.stderr
    lines = [line.partition("=") for line in unit.read_text().splitlines()]
    variables = [shlex.split(value)[0] for key, _, value in lines if key == "Environment"]
    [command] = [shlex.split(value) for key, _, value in lines if key == "ExecStart"]
    assert command[-3:] == ["up", "--port", str(port)]
    stack.command, stack.port = ("env", "-i", "-C", "/", *variables, *command[:-3]), port
    with stack, stack.client(stack.api_key) as api:
        assert api.get("/v1/schedules").is_success

    assert stack.gofer("service", "uninstall", "--user", env=env).returncode == 0
    assert not unit.exists()
