"""Letting runs reach a server that a command has started on this machine."""

from collections.abc import Iterator
from contextlib import contextmanager

from gofer_cli.connection import Connection
from gofer_cli.stack.files import locked
from gofer_cli.stack.home import Home

_NAME = "GOFER_ALLOW_HOSTS"


def read(connection: Connection) -> tuple[str, list[str]]:
    """It is written back to the same source: a value from the environment must not become saved."""
    for setting in connection.operator("GET", "/operator/config"):
        if setting["name"] == _NAME:
            return setting["source"], setting["value"].split(",")
    return "saved", []


def write(connection: Connection, source: str, hosts: list[str]) -> None:
    change = {"source": source, "values": {_NAME: ",".join(hosts)}}
    connection.operator("PUT", "/operator/config", change)


@contextmanager
def including(connection: Connection, host: str) -> Iterator[None]:
    _change(connection, host, allowed=True)
    try:
        yield
    finally:
        _change(connection, host, allowed=False)


def _change(connection: Connection, host: str, allowed: bool) -> None:
    with locked(Home.from_environment().locks / "allowed-hosts"):
        source, hosts = read(connection)
        write(connection, source, [each for each in hosts if each != host] + [host] * allowed)
