"""`gofer mcp`."""


def mcp() -> None:
    """Serve Gofer's tools to an assistant, over standard input and output."""
    from gofer import AsyncGofer
    from gofer_api.mcp.server import create
    from gofer_cli.connection import connect

    connection = connect()
    client = AsyncGofer(connection.base_url, connection.api_key)
    create(lambda _: client).run("stdio")
