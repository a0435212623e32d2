"""`gofer studio`."""

from typing import Annotated
from urllib.parse import quote

import typer

from gofer_cli.connection import connect


def studio(org: Annotated[str, typer.Option(help="The organization.")] = "default") -> None:
    """Print a link that signs you in to the Studio, once."""
    print(connect().operator("POST", f"/operator/organizations/{quote(org)}/owner_link")["link"])
