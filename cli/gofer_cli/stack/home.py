"""GOFER_HOME: one stack's data, and whether a process is running it."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from gofer_cli.failure import Failure
from gofer_cli.stack.files import locked, try_lock, write_private

FORMAT = 1  # of the home's files, and of the servers' own. The tables have their migrations.


@dataclass(frozen=True)
class RunningStack:
    """What `stack.json` holds while the stack is ready."""

    pid: int
    base_url: str
    temporal_ui_url: str
    servers: dict[str, dict[str, int]]  # each one's `pid` and `port`
    settings: dict[str, Any] = field(repr=False)  # the fields of a Settings, secrets included

    @property
    def operator_key(self) -> str:
        return str(self.settings["operator_key"])


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.client_file = path / "client.json"
        self.format_file = path / "format"
        self.data = path / "data"
        self.logs = path / "logs"
        self.locks = path / "locks"
        self._stack_file = path / "stack.json"
        self._owner_lock = self.locks / "owner"
        # Held while the owner's lock is taken or tested, so that a test can't fail a start,
        # or read the process id of an earlier owner.
        self._gate = self.locks / "gate"

    @staticmethod
    def from_environment() -> "Home":
        return Home(Path(os.environ.get("GOFER_HOME") or "~/.gofer").expanduser().resolve())

    def create(self) -> None:
        try:
            for folder in (self.path, self.data, self.logs, self.locks):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise Failure(f"GOFER_HOME {self.path} can't be used: {error.strerror}.") from None

    def log(self, name: str) -> Path:
        return self.logs / f"{name}.log"

    @contextmanager
    def own(self) -> Iterator[None]:
        """Be the one process that runs this home's stack."""
        self.create()
        with self._owner_lock.open("a") as lock:
            with locked(self._gate):
                if not try_lock(lock):
                    raise Failure(
                        f"A stack is already running in {self.path} (process "
                        f"{self._owner_lock.read_text()}). Stop it with `gofer down`, or set "
                        "GOFER_HOME to another folder for a second stack."
                    )
                self._owner_lock.write_text(str(os.getpid()))
                self.withdraw()
            yield

    def check_format(self) -> None:
        """Before any server opens its data. A home that names no format has the first."""
        if not self.format_file.exists():
            write_private(self.format_file, f"{FORMAT}\n")
        found = self.format_file.read_text(errors="replace").strip()
        if not found.isdecimal():
            raise Failure(f"{self.format_file} is damaged: it should hold a number.")
        if int(found) > FORMAT:
            raise Failure(
                f"A newer Gofer has written {self.path}: it has format {found}, and this one reads "
                f"up to {FORMAT}. Upgrade Gofer, or set GOFER_HOME to another folder."
            )

    def owner(self) -> int | None:
        """The id of the process that is starting, running or stopping the stack."""
        if not self._owner_lock.exists():
            return None
        with locked(self._gate), self._owner_lock.open() as lock:
            return None if try_lock(lock) else int(lock.read())

    def running(self) -> RunningStack | None:
        try:
            if self.owner():
                return RunningStack(**json.loads(self._stack_file.read_text()))
        except FileNotFoundError:
            pass
        return None

    def publish(self, stack: RunningStack) -> None:
        write_private(self._stack_file, json.dumps(asdict(stack), indent=2))

    def withdraw(self) -> None:
        self._stack_file.unlink(missing_ok=True)

    def api_key(self) -> str | None:
        return self._of_client("api_key")

    def last_port(self) -> int | None:
        return urlsplit(self._of_client("base_url") or "").port

    def _of_client(self, name: str) -> str | None:
        try:
            return str(json.loads(self.client_file.read_text())[name])
        except (FileNotFoundError, ValueError, KeyError):
            return None

    def write_client(self, base_url: str, api_key: str) -> None:
        client = {"base_url": base_url, "api_key": api_key}
        write_private(self.client_file, json.dumps(client, indent=2) + "\n")
