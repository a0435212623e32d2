"""`gofer credentials`."""

import sys
from typing import Annotated

import typer

from gofer_cli.failure import Invalid, notice

app = typer.Typer(help="Manage the logins and secrets that runs may use.", no_args_is_help=True)


@app.command()
def add(
    name: str,
    username: Annotated[str, typer.Option(help="The account's name or email address.")] = "",
    secret: Annotated[
        bool, typer.Option("--secret", help="Store a secret, such as a key file, and not a login.")
    ] = False,
    label: Annotated[str, typer.Option(help="What the secret is, for lists.")] = "",
    origin: Annotated[
        list[str] | None,
        typer.Option(help="Type it only here, such as https://login.example.com. Repeatable."),
    ] = None,
) -> None:
    """Store a login or a secret, from a prompt or standard input, and print its id."""
    from gofer_cli.client import open_client

    if secret == bool(username) or (label and not secret):
        raise Invalid("Give either --username for a login, or --secret with an optional --label.")
    value = _read_secret() if secret else _read_password()
    with open_client() as client:
        if any(credential.name == name for credential in client.credentials.list()):
            raise Invalid(f"There is already a credential named {name!r}. Delete it first.")
        if secret:
            made = client.credentials.create_secret(name, value, label, origin or [])
        else:
            made = client.credentials.create(name, username, value, origin or [])
        print(made.credential_id)


@app.command("list")
def list_credentials(
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON array.")] = False,
) -> None:
    """List the credentials. Passwords and secrets are never shown."""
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
                (
                    c.credential_id,
                    c.name,
                    c.credential.username or f"(secret) {c.credential.secret_label or ''}".strip(),
                    ", ".join(c.origins),
                )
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


def _read_secret() -> str:
    """All of standard input, since a key file has many lines."""
    if sys.stdin.isatty():
        return str(typer.prompt("Secret", hide_input=True, err=True))
    if secret := sys.stdin.read().rstrip("\r\n"):
        return secret
    raise Invalid("No secret came on standard input.")


def _read_password() -> str:
    """Never an argument, which the shell's history and other users' `ps` would show."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    if password := sys.stdin.readline().rstrip("\r\n"):
        return password
    raise Invalid("No password came on standard input.")
