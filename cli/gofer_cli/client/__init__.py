"""What the commands that call the API share. Slow to import: commands import it when they run."""

from gofer import Gofer
from gofer_cli.connection import connect


def open_client() -> Gofer:
    connection = connect()
    return Gofer(connection.base_url, connection.api_key)
