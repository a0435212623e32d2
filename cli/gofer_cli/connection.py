"""How a command reaches Gofer: a remote one, or this home's stack, started if need be."""

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from gofer_cli.failure import Failure, notice
from gofer_cli.stack.home import Home, RunningStack
from gofer_common import config_names

if TYPE_CHECKING:
    from gofer import Operator


@dataclass(frozen=True)
class Connection:
    base_url: str
    api_key: str = field(repr=False)
    operator_key: str = field(repr=False)
    local: bool

    def as_operator(self) -> "Operator":
        from gofer import Operator

        if not self.operator_key:
            raise Failure(f"Set GOFER_OPERATOR_KEY to manage the Gofer at {self.base_url}.")
        return Operator(self.base_url, self.operator_key)

    def operator(self, method: str, path: str, json: Any = None) -> Any:
        """Call an operator route, such as `/operator/config`, and return its JSON."""
        from gofer import GoferError

        try:
            with self.as_operator() as operator:
                return operator.request(method, path.removeprefix("/operator"), json)
        except GoferError as error:
            raise Failure(str(error)) from None


def connect() -> Connection:
    home = Home.from_environment()
    if remote := find_remote(home):
        return remote
    from gofer_cli.stack import background

    connection = connect_to(home, home.running() or background.start(home))
    _send_exported_settings(connection)
    return connection


def connect_to(home: Home, stack: RunningStack) -> Connection:
    api_key = os.environ.get("GOFER_API_KEY") or home.api_key()
    if not api_key:
        raise Failure(f"{home.client_file} is missing. Run `gofer down`; the next start writes it.")
    return Connection(stack.base_url, api_key, stack.operator_key, local=True)


def find_remote(home: Home) -> Connection | None:
    """The Gofer that GOFER_BASE_URL names, unless that is this home's own stack."""
    base_url = os.environ.get("GOFER_BASE_URL", "").rstrip("/")
    if not base_url or ((stack := home.running()) and stack.base_url == base_url):
        return None
    if not (api_key := os.environ.get("GOFER_API_KEY")):
        raise Failure("GOFER_BASE_URL is set, so GOFER_API_KEY must be set too.")
    return Connection(base_url, api_key, os.environ.get("GOFER_OPERATOR_KEY", ""), local=False)


def _send_exported_settings(connection: Connection) -> None:
    """The stack may have started before this shell exported them."""
    if values := config_names.from_environment():
        body = {"source": "environment", "values": values}
        if changed := connection.operator("PUT", "/operator/config", body)["changed"]:
            notice(f"The stack now uses this shell's {', '.join(changed)}.")
