"""`gofer org`."""

import json
from typing import Annotated

import typer

from gofer_cli.connection import connect

app = typer.Typer(no_args_is_help=True, help="Organizations, each with its own keys and data.")


@app.command()
def create(name: Annotated[str, typer.Argument(help="A name that no other one has.")]) -> None:
    """Create an organization, and print its API key as JSON."""
    created = connect().operator("POST", "/operator/organizations", {"name": name})
    print(json.dumps(created, indent=2))
