"""What the commands that call the API share. Slow to import: commands import it when they run."""

from gofer import Gofer, Operator
from gofer_cli.connection import Connection, connect
from gofer_cli.failure import Failure, Unreachable


def open_client() -> Gofer:
    connection = _connect()
    return Gofer(connection.base_url, connection.api_key)


def open_operator() -> Operator:
    return _connect().as_operator()


def _connect() -> Connection:
    try:
        return connect()
    except Failure as error:
        raise Unreachable(str(error)) from None
