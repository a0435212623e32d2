"""Installs the apps into the cache, and serves a copy of one on loopback."""

import hashlib
import os
import pwd
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gofer_cli.eval.apps.job import App
from gofer_cli.failure import Failure
from gofer_cli.stack import cache, ports
from gofer_cli.stack.children import Children

USER = "admin"
_PYTHON = ("python 3.12.*", "pip")  # their own: the user's may be closed to an unprivileged account
_PACKAGES = (
    "django==5.2.20",
    "roundup==2.6.0",
    "datasette==0.65.7",
    "datasette-auth-passwords==1.1.1",
)
_START_S = 180


@dataclass(frozen=True)
class Site:
    url: str
    folder: Path
    password: str


@contextmanager
def served(app: App) -> Iterator[Site]:
    python = installed()
    script = (Path(__file__).with_name("launchers") / f"{app.name}.py").read_text()
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="gofer-eval-")))
        account: dict[str, Any] = {}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        port, password = ports.reserve_free(cleanup), secrets.token_urlsafe(16)
        children = Children(folder / "lock")
        cleanup.callback(children.close)
        env = {"HOST": ports.HOST, "PORT": str(port), "PASSWORD": password, "HOME": str(folder)}
        log = folder / "log"
        server = children.spawn([python, "-c", script], log, env, cwd=folder, **account)
        cleanup.callback(server.wait)
        cleanup.callback(server.kill)
        if not _listens(server, port):
            raise Failure(f"{app.name} did not start: {log.read_text()[-600:]}")
        yield Site(f"http://{ports.HOST}:{port}", folder, password)


def _listens(server: subprocess.Popen[bytes], port: int) -> bool:
    deadline = time.monotonic() + _START_S
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError):
            socket.create_connection((ports.HOST, port)).close()
            return True
        time.sleep(0.05)
    return False


def installed() -> Path:
    versions = hashlib.sha256(repr((_PYTHON, _PACKAGES)).encode()).hexdigest()[:12]
    prefix = cache.root() / f"eval-apps-{versions}"
    python, complete = prefix / "bin/python", prefix / "complete"
    if not complete.exists():
        from gofer_cli.stack import conda

        with cache.changing() as scratch:
            if not complete.exists():
                shutil.rmtree(prefix, ignore_errors=True)
                conda.install(_PYTHON, prefix, scratch, "Django, Roundup and Datasette")
                pip = [str(python), "-I", "-m", "pip", "--disable-pip-version-check", "install"]
                ended = subprocess.run([*pip, *_PACKAGES], capture_output=True, text=True)
                if ended.returncode:
                    raise Failure(f"The apps could not be installed: {ended.stderr[-600:]}")
                complete.touch()
    return python
