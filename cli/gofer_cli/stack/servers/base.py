"""What the supervisor needs of a server."""

import http.client
import json
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from gofer_cli.stack.children import Children
from gofer_cli.stack.files import sync_folder
from gofer_cli.stack.home import Home
from gofer_cli.stack.passwords import Passwords
from gofer_cli.stack.ports import HOST

USER = "gofer"


class Server(ABC):
    name: ClassVar[str]

    def __init__(
        self, home: Home, passwords: Passwords, children: Children, new_port: Callable[[], int]
    ) -> None:
        self.home = home
        self.passwords = passwords
        self.children = children
        self.new_port = new_port
        self.port = new_port()
        self.address = f"{HOST}:{self.port}"
        self.data = home.data / self.name
        self.log = home.log(self.name)
        self._unfinished = home.data / f"{self.name}.unfinished"

    def start(self) -> subprocess.Popen[bytes]:
        """A first start that was cut short is begun again: no service has used its data yet."""
        if self._unfinished.exists() or not self.data.exists():
            self._unfinished.touch()
            shutil.rmtree(self.data, ignore_errors=True)
            self.data.mkdir(mode=0o700)
        return self.launch()

    def keep_data(self) -> None:
        """Called once it is ready, before any service uses it."""
        self._unfinished.unlink(missing_ok=True)
        sync_folder(self.home.data)

    @abstractmethod
    def launch(self) -> subprocess.Popen[bytes]: ...

    @abstractmethod
    def make_ready(self) -> bool:
        """Called until it returns True, after each launch. OSError counts as False."""

    @abstractmethod
    def settings(self) -> dict[str, str]:
        """The fields of Settings by which services reach it."""


def call(
    port: int, method: str, path: str, body: Any = None, headers: Mapping[str, str] | None = None
) -> tuple[int, bytes]:
    """The standard library's client, which costs nothing to import while the services load."""
    connection = http.client.HTTPConnection(HOST, port, timeout=30)
    try:
        connection.request(method, path, body and json.dumps(body), headers or {})
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()
