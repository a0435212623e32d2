"""What the commands that call the API share. Slow to import: commands import it when they run."""

from gofer import Gofer
from gofer_cli.connection import connect
from gofer_cli.failure import Failure, Unreachable


def open_client() -> Gofer:
    try:
        connection = connect()
    except Failure as error:
        raise Unreachable(str(error)) from None
    return Gofer(connection.base_url, connection.api_key)
