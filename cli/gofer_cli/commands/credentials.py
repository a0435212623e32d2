"""`gofer credentials`."""

import sys
from typing import Annotated

import typer

from gofer_cli.failure import Invalid, notice

app = typer.Typer(help="Manage the logins that runs may use.", no_args_is_help=True)


@app.command()
def add(
    name: str,
    username: Annotated[str, typer.Option(help="The account's name or email address.")],
    origin: Annotated[
        list[str] | None,
        typer.Option(help="Type it only here, such as https://login.example.com. Repeatable."),
    ] = None,
) -> None:
    """Store a login, and print its id. The password comes from a prompt or standard input."""
    from gofer_cli.client import open_client

    password = _read_password()
    with open_client() as client:
        if any(credential.name == name for credential in client.credentials.list()):
            raise Invalid(f"There is already a credential named {name!r}. Delete it first.")
        print(client.credentials.create(name, username, password, origin or []).credential_id)


@app.command("list")
def list_credentials(
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON array.")] = False,
) -> None:
    """List the logins. Passwords are never shown."""
    from gofer_cli.client import display, open_client

    with open_client() as client:
        credentials = client.credentials.list()
    if as_json:
        print(display.as_json([credential.model_dump(mode="json") for credential in credentials]))
    elif not credentials:
        notice("There are no credentials yet. Add one with `gofer credentials add`.")
    else:
        display.print_table(
            ("ID", "NAME", "USERNAME", "ORIGINS"),
            [
                (c.credential_id, c.name, c.credential.username, ", ".join(c.origins))
                for c in credentials
            ],
        )


@app.command()
def delete(name: Annotated[str, typer.Argument(help="Its name or id.")]) -> None:
    """Delete a login, with its password."""
    from gofer_cli.client import logins, open_client

    with open_client() as client:
        client.credentials.delete(logins.find(client, name).credential_id)
    notice(f"Deleted {name}.")


def _read_password() -> str:
    """Never an argument, which the shell's history and other users' `ps` would show."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    if password := sys.stdin.readline().rstrip("\r\n"):
        return password
    raise Invalid("No password came on standard input.")
