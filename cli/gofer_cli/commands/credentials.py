"""`gofer credentials`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gofer_cli.commands.options import AsJson, read_unseen
from gofer_cli.failure import Invalid, notice

if TYPE_CHECKING:
    from gofer import Credential

app = typer.Typer(
    help="Manage the logins, cards and secrets that runs may use.", no_args_is_help=True
)


@app.command()
def add(
    name: str,
    username: Annotated[str, typer.Option(help="The account's name or email address.")] = "",
    secret: Annotated[
        bool, typer.Option("--secret", help="Store a secret, such as a key file, and not a login.")
    ] = False,
    label: Annotated[str, typer.Option(help="What the secret is, for lists.")] = "",
    card: Annotated[
        str, typer.Option(metavar="BRAND", help="Store a card of this brand, such as visa.")
    ] = "",
    holder: Annotated[str, typer.Option(help="The name on the card.")] = "",
    expires: Annotated[str, typer.Option(metavar="MM/YY", help="When the card expires.")] = "",
    totp: Annotated[
        bool, typer.Option("--totp", help="Read an authenticator's setup key after the password.")
    ] = False,
    totp_identifier: Annotated[
        str, typer.Option(help="The email address or phone number that codes are sent to.")
    ] = "",
    inbox: Annotated[
        str,
        typer.Option(
            metavar="LOGIN@HOST[:PORT][/FOLDER]",
            help="Read codes from this IMAP inbox. LOGIN names the mailbox's own credential.",
        ),
    ] = "",
    passkey: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A passkey, in a JSON file.")
    ] = None,
    new_passkey: Annotated[
        bool, typer.Option("--new-passkey", help="Keep the passkey that a run creates on the site.")
    ] = False,
    no_password: Annotated[
        bool, typer.Option("--no-password", help="The site signs in by code, link or passkey.")
    ] = False,
    origin: Annotated[
        list[str] | None,
        typer.Option(help="Type it only here, such as https://login.example.com. Repeatable."),
    ] = None,
) -> None:
    """Store a login, a card or a secret, from a prompt or standard input, and print its id."""
    from gofer_cli.client import documents, logins, open_client

    of_login = totp or totp_identifier or inbox or passkey or new_passkey or no_password
    belonging = ((username, of_login), (secret, label), (card, holder or expires))
    if sum(bool(kind) for kind, _ in belonging) != 1 or any(o and not k for k, o in belonging):
        raise Invalid(
            "Give either --username for a login, --card with --holder and --expires, "
            "or --secret with an optional --label."
        )
    month, _, year = expires.partition("/")
    if card and not (holder and year):
        raise Invalid("A card needs --holder, and --expires as MM/YY.")
    origins = origin or []
    with open_client() as client:
        credentials = client.credentials
        if any(credential.name == name for credential in credentials.list()):
            raise Invalid(
                f"There is already a credential named {name!r}. "
                "Change a login with `gofer credentials update`, or delete it first."
            )
        if secret:
            made = credentials.create_secret(name, _read_secret(), label, origins)
        elif card:
            made = credentials.create_card(
                name,
                number=_read_line("card number"),
                cvv=_read_line("security code"),
                exp_month=month,
                exp_year=year,
                brand=card,
                holder_name=holder,
                origins=origins,
            )
        else:
            made = credentials.create(
                name,
                username,
                "" if no_password else _read_line("password", twice=True),
                origins,
                totp=_read_line("setup key") if totp else None,
                totp_type="passkey" if new_passkey else None,
                totp_identifier=totp_identifier,
                totp_inbox=logins.inbox(client, inbox) if inbox else None,
                passkey=passkey and documents.read(passkey, "The passkey file"),
            )
        print(made.credential_id)


@app.command()
def update(
    name: Annotated[str, typer.Argument(help="Its name or id.")],
    username: Annotated[str, typer.Option(help="A new name or email address.")] = "",
    totp: Annotated[
        bool, typer.Option("--totp", help="Read a new setup key after the password.")
    ] = False,
    origin: Annotated[
        list[str] | None, typer.Option(help="Replace its origins. Repeatable.")
    ] = None,
) -> None:
    """Give a login a new password, from a prompt or standard input. Its id and the rest stay."""
    from gofer_cli.client import logins, open_client

    with open_client() as client:
        stored = client.credentials.get(logins.id_of(client, name))
        if stored.credential_type != "password":
            raise Invalid(f"{name} is not a login. Replace it in the Studio, or add it anew.")
        login = stored.credential
        password = "" if login.passwordless else _read_line("password", twice=True)
        # Named, as a seed or passkey may be the only way to sign in. `none` would remove them.
        kept = None if totp or login.totp_type == "none" else login.totp_type
        client.credentials.update(
            stored.credential_id,
            stored.name,
            username or login.username or "",
            password,
            origin or None,
            totp=_read_line("setup key") if totp else None,
            totp_type=kept,
        )
    notice(f"Updated {name}.")


@app.command()
def push(
    identifier: Annotated[str, typer.Argument(help="The address or number that it was sent to.")],
) -> None:
    """Hand a code, or the message that holds one, from standard input to the run that waits."""
    from gofer_cli.client import open_client

    # A message in another encoding still has its code in ASCII.
    typed = sys.stdin.isatty()
    content = _read_line("code") if typed else sys.stdin.buffer.read().decode(errors="replace")
    with open_client() as client:
        print(client.credentials.push_code(identifier, content))


@app.command("list")
def list_credentials(as_json: AsJson = False) -> None:
    """List the credentials. Passwords and secrets are never shown."""
    from gofer_cli.client import display, open_client

    with open_client() as client:
        credentials = client.credentials.list()
    display.print_list(
        credentials,
        as_json,
        "There are no credentials yet. Add one with `gofer credentials add`.",
        id=lambda each: each.credential_id,
        name=lambda each: each.name,
        username=_account,
        origins=lambda each: each.origins,
    )


@app.command()
def delete(name: Annotated[str, typer.Argument(help="Its name or id.")]) -> None:
    """Delete a login, with its password."""
    from gofer_cli.client import logins, open_client

    with open_client() as client:
        client.credentials.delete(logins.id_of(client, name))
    notice(f"Deleted {name}.")


def _read_secret() -> str:
    """All of standard input, since a key file has many lines."""
    if secret := read_unseen("Secret"):
        return secret
    raise Invalid("No secret came on standard input.")


def _read_line(what: str, twice: bool = False) -> str:
    """Never an argument, which the shell's history and other users' `ps` would show."""
    if sys.stdin.isatty():
        prompt = what.capitalize()
        return str(typer.prompt(prompt, hide_input=True, confirmation_prompt=twice, err=True))
    if line := sys.stdin.readline().rstrip("\r\n"):
        return line
    raise Invalid(f"No {what} came on standard input.")


def _account(credential: "Credential") -> str:
    shown = credential.credential
    if shown.last_four:
        return f"({shown.brand}) ending in {shown.last_four}"
    return shown.username or f"(secret) {shown.secret_label or ''}".strip()
