"""What the commands that call the API share. Slow to import: commands import it when they run."""

from gofer import Gofer, Operator
from gofer_cli.connection import Connection, connect
from gofer_cli.failure import Failure, Unreachable


def open_client() -> Gofer:
    connection = _connect()
    return Gofer(connection.base_url, connection.api_key)


def open_operator() -> Operator:
    connection = _connect()
    if not connection.operator_key:
        raise Failure(f"Set GOFER_OPERATOR_KEY to manage the Gofer at {connection.base_url}.")
    return Operator(connection.base_url, connection.operator_key)


def _connect() -> Connection:
    try:
        return connect()
    except Failure as error:
        raise Unreachable(str(error)) from None
