"""The manual's commands: all are parsed, and those that can be are run as they are written."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)

from gofer_cli.main import app
from gofer_common.chromium import find_chromium
from gofer_common.config_names import NAMES
from tests.docs import snippets
from tests.docs.conftest import agent_file
from tests.support.google import service_account
from tests.support.site import free_port
from tests.support.stack import Stack

SHELL = snippets.of_language("sh")
# What runs these instead, since they can't run whole in a test.
ELSEWHERE = {
    "README#1": "CI runs `make test`, and tests/demo the demo",
    "deploy#1": "needs a Docker engine; tests/deploy has Compose read the file",
    "deploy#2": "tests/deploy applies it to a real kube-apiserver",
    "evaluation#1": "tests/eval",
    "evaluation#2": "needs PyTorch and a downloaded model",
    "routines#1": "needs a person at the live view; tests/runs/test_routine_versions.py teaches",
    "operations#2": "needs stopped services on servers of its own; tests/backups/test_moving.py",
    "skyvern#1": "tests/skyvern/test_import.py",
    "cli#3": "tests/demo/test_export.py",
}
TYPED = {
    "credentials#1": "a-password\nJBSWY3DPEHPK3PXP\n",
    "email#1": "smtp://user:password@127.0.0.1:2525\n",
    "vaults#1": json.dumps({"client_id": "a", "client_secret": "b", "master_password": "c"}),
}
# A terminal would ask for what is typed; here it is piped, unless the command has a pipe.
_PRELUDE = """set -euo pipefail
gofer() { if [ -c /dev/stdin ]; then command gofer "$@" <<<"$TYPED"; else command gofer "$@"; fi; }
pass() { echo a-password; }
chromium() { exec "$CHROMIUM" --headless --no-sandbox --disable-background-networking "$@" &>log; }
trap 'jobs -p | xargs -r kill' EXIT
"""


@pytest.mark.parametrize("name", SHELL)
def test_each_gofer_command_exists_with_its_options(name):
    for line in re.findall(r"(?:^|[ (])gofer (\w.*)", SHELL[name].replace("\\\n", ""), re.M):
        if "gofer create secret" in f"gofer {line}":  # kubectl's, in the namespace gofer
            continue
        words = shlex.split(re.split(r"\)\s| (?:<<|[<>|] )", line)[0], comments=True)
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {option for parameter in command.params for option in parameter.opts}
        assert {word for word in words if re.match(r"--?[a-z]", word)} <= known, line


def test_no_exemption_is_left_over():
    assert {*ELSEWHERE, *TYPED} <= set(SHELL)


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """Its own, as the commands change its settings."""
    with Stack(tmp_path_factory.mktemp("reader") / ".gofer") as stack:
        yield stack


@pytest.fixture
def folder(tmp_path, portal, api, stack):
    """With the files and the agent that the manual takes a reader to have."""
    claim = agent_file("Claim", "total:float", "receipt:file_url", "login:credential_id")
    files = {
        "claim.yaml": json.dumps(claim),
        "invoices.yaml": json.dumps(agent_file("Invoices")),
        "order.yaml": snippets.filled_in(snippets.of_language("yaml")["agents#1"], portal),
        "receipt.pdf": "%PDF",
        "message.txt": "Your code is 481516.",
        "key.json": json.dumps(service_account()),
        "passwords.csv": f"name,url,username,password\nshop,{portal.url},ada,a-password\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    key, ssh = Ed25519PrivateKey.generate(), stack.home.parent / ".ssh"
    ssh.mkdir(exist_ok=True)
    private = key.private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption())
    (ssh / "id_ed25519").write_bytes(private)
    public = key.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH)
    (ssh / "id_ed25519.pub").write_bytes(public)
    (tmp_path / ".venv").symlink_to(sys.prefix)
    report = agent_file("Invoice report", "month:string:this", "team:string:all")
    api.post("/v1/agents", json={"json_definition": report})
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in SHELL if name not in ELSEWHERE])
def test_it_runs(name, stack, api, folder, portal, model):
    code = snippets.filled_in(SHELL[name], portal)
    code = code.replace("http://localhost:8080/v1", model.url).replace("9222", str(free_port()))
    code = code.replace("2030-01-31", "2090-01-31").replace("gofer service install", "")
    if "login=portal" in code:
        code = f"gofer credentials add portal --username ada\n{code}"
    env = {
        "PATH": f"{Path(sys.executable).parent}:{stack.environment()['PATH']}",
        "HOME": str(stack.home.parent),
        "GOFER_API_KEY": api.headers["x-api-key"],
        "TYPED": TYPED.get(name, "a-password"),
        "CHROMIUM": find_chromium(headed=False),
    }
    options = {"cwd": folder, "env": stack.environment(env), "stdin": subprocess.DEVNULL}
    try:
        ran = subprocess.run(["bash", "-c", _PRELUDE + code], capture_output=True, **options)
    finally:
        stack.configure(**dict.fromkeys(NAMES) | {"GOFER_ALLOW_HOSTS": "127.0.0.1"})

    assert ran.returncode == 0, ran.stderr.decode()
    if "curl" in code:
        assert b'"heading":"Portal"' in ran.stdout
