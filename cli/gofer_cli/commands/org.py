"""`gofer org`."""

from typing import Annotated

import typer

from gofer_cli.commands.options import AsJson
from gofer_cli.failure import notice

app = typer.Typer(no_args_is_help=True, help="Organizations, each with its own keys and data.")

Name = Annotated[str, typer.Argument(help="The organization's.")]


@app.command()
def create(name: Annotated[str, typer.Argument(help="A name that no other one has.")]) -> None:
    """Create an organization, and print its API key as JSON."""
    from gofer_cli.client import open_operator

    with open_operator() as operator:
        print(operator.create_organization(name).model_dump_json(indent=2))


@app.command("list")
def list_organizations(as_json: AsJson = False) -> None:
    """List the organizations, oldest first."""
    from gofer_cli.client import display, open_operator

    with open_operator() as operator:
        found = operator.organizations()
    display.print_records(found, ("organization_id", "name", "created_at"), as_json)


@app.command()
def keys(
    name: Name,
    new: Annotated[bool, typer.Option("--new", help="Make another, and print it.")] = False,
    revoke: Annotated[str | None, typer.Option(metavar="ID", help="Revoke this one.")] = None,
    as_json: AsJson = False,
) -> None:
    """List, make or revoke an organization's API keys."""
    from gofer_cli.client import display, open_operator

    with open_operator() as operator:
        if new:
            print(operator.create_key(name).model_dump_json(indent=2))
        if revoke:
            operator.revoke_key(name, revoke)
        if not new:
            display.print_records(
                operator.keys(name), ("api_key_id", "name", "ending", "created_at"), as_json
            )


@app.command()
def delete(
    name: Name, yes: Annotated[bool, typer.Option("--yes", help="Don't ask.")] = False
) -> None:
    """Delete an organization for good, with its runs, files, agents and secrets."""
    from gofer_cli.client import open_operator

    if not yes:
        typer.confirm(f"Delete {name} and all its data?", abort=True, err=True)
    with open_operator() as operator:
        operator.delete_organization(name)
    notice("Its keys no longer work. `gofer org list` shows it until its data is gone.")
