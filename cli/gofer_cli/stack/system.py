"""What comes from the system's package manager: Chromium and nats-server above all."""

import ctypes
import os
import platform
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from gofer_cli.failure import Failure, notice
from gofer_cli.stack import cache
from gofer_common.chromium import find_chromium

NATS = "nats-server"
CHROMIUM = "Chromium"
LIBATOMIC = "libatomic"  # Playwright's driver needs it, and minimal systems lack it
_PLAYWRIGHT = [sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"]
_APT_UPDATE = ["apt-get", "update", "-qq"]
_APT_INSTALL = ["apt-get", "install", "-y", "-qq", "--no-install-recommends"]
_MORE_FONTS = ["fonts-dejavu-core", "fonts-wqy-microhei"]  # Arabic and CJK, in pages and PDF forms
_NEED_ROOT = ("apt-get", "dnf")


def find_nats() -> str | None:
    folders = [*os.get_exec_path(), "/usr/sbin", str(cache.root())]
    return shutil.which(NATS, path=os.pathsep.join(folders))


def _find_library(name: str) -> str | None:
    try:
        ctypes.CDLL(name)
    except OSError:
        return None
    return name


def programs() -> dict[str, str | None]:
    """Where each one is, if it is here."""
    found = {NATS: find_nats(), CHROMIUM: find_chromium(headed=False)}
    return found | ({LIBATOMIC: _find_library("libatomic.so.1")} if sys.platform == "linux" else {})


def missing() -> list[str]:
    return [name for name, path in programs().items() if not path]


def _commands(names: list[str]) -> list[list[str]]:
    """What installs these programs here, as far as that is known."""
    packages = {NATS: [NATS], LIBATOMIC: ["libatomic"]}
    if shutil.which("apt-get"):
        update, install = [_APT_UPDATE], _APT_INSTALL
        packages[LIBATOMIC] = ["libatomic1"]
        if platform.freedesktop_os_release()["ID"] == "debian":  # Ubuntu's Chromium is a snap
            packages[CHROMIUM] = ["chromium-headless-shell", "fonts-liberation", *_MORE_FONTS]
    elif shutil.which("dnf"):
        update, install = [], ["dnf", "install", "-y"]
        packages[CHROMIUM] = ["chromium-headless", "liberation-sans-fonts"]
    elif shutil.which("brew"):
        update, install = [], ["brew", "install"]
    else:
        update, install, packages = [], [], {}
    wanted = [package for name in names for package in packages.get(name, [])]
    commands = [*update, [*install, *wanted]] if wanted else []
    if CHROMIUM in names and CHROMIUM not in packages:
        commands.append(_PLAYWRIGHT)
    return commands


def _needs_sudo(command: list[str]) -> bool:
    return command[0] in _NEED_ROOT and os.geteuid() != 0


def advice(names: list[str]) -> str:
    """How the user can get these programs."""
    if CHROMIUM in names and (chosen := os.environ.get("GOFER_CHROMIUM")):
        return f"GOFER_CHROMIUM is {chosen}, which is not a program. Correct it or unset it."
    if unknown := [name for name in names if not _commands([name])]:
        return f"Install {' and '.join(unknown)} with this system's package manager."
    lines = (("sudo " if _needs_sudo(c) else "") + shlex.join(c) for c in _commands(names))
    return f"Run: {' && '.join(lines)}"


def install_missing() -> None:
    if not missing():
        return
    with cache.changing() as scratch:
        if NATS in missing() and shutil.which("apt-get"):
            _unpack_nats(scratch)
        names = [n for n in missing() if not (n == CHROMIUM and os.environ.get("GOFER_CHROMIUM"))]
        for command in _commands(names):
            if _needs_sudo(command):
                command = ["sudo", "--non-interactive", *command]
            if shutil.which(command[0]):
                notice(f"Running `{shlex.join(command)}` (first use only).")
                _run(command, scratch)
    if names := missing():
        raise Failure(f"Gofer needs {' and '.join(names)}. {advice(names)}")


def _unpack_nats(scratch: Path) -> None:
    """Installing Debian's package would also start a system-wide NATS server with no password.

    Unpacking it starts nothing, and needs no root.
    """
    notice(f"Fetching {NATS} (first use only).")
    (scratch / "lists" / "partial").mkdir(parents=True)
    apt = ["apt-get", "-qq", f"-oDir::State::Lists={scratch}/lists", f"-oDir::Cache={scratch}"]
    if _run([*apt, "update"], scratch) and _run([*apt, "download", NATS], scratch):
        _run(["dpkg-deb", "--extract", *map(str, scratch.glob("*.deb")), "unpacked"], scratch)
        for binary in scratch.glob(f"unpacked/usr/*bin/{NATS}"):
            binary.replace(cache.root() / NATS)


def _run(command: list[str], folder: Path) -> bool:
    """Quiet unless it fails. The caller looks at what is still missing afterwards."""
    result = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if result.returncode:
        notice("\n".join(f"  {line}" for line in result.stdout.splitlines()[-3:]))
    return result.returncode == 0
