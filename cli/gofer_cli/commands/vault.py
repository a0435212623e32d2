"""`gofer vault`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gofer_cli.commands.options import AsJson
from gofer_cli.failure import Invalid, notice

app = typer.Typer(help="Connect Bitwarden, 1Password, Azure or AWS.", no_args_is_help=True)

Kind = Annotated[str, typer.Argument(help="bitwarden, 1password, azure_vault or aws.")]


@app.command()
def connect(
    kind: Kind,
    url: Annotated[str, typer.Option(help="A server other than the maker's own.")] = "",
    ca_file: Annotated[
        Path | None, typer.Option(help="That server's certificate authority, in PEM form.")
    ] = None,
) -> None:
    """Connect a vault. Its keys are asked for, or read from standard input as a JSON object."""
    from gofer_cli.client import documents, open_client

    settings = _asked(kind) if sys.stdin.isatty() else _piped()
    if url:
        settings["url"] = url
    if ca_file:
        settings["ca_certificate"] = documents.read_text(ca_file, "The certificate")
    with open_client() as client:
        client.vaults.connect(kind, **settings)
    notice(f"Saved the {kind} connection. It is first tried when a run needs an item.")


@app.command("list")
def list_vaults(as_json: AsJson = False) -> None:
    """List the connections. Their secrets are never shown."""
    from gofer_cli.client import display, open_client

    with open_client() as client:
        vaults = client.vaults.list()
    display.print_list(
        vaults,
        as_json,
        "No vault is connected. Connect one with `gofer vault connect`.",
        vault=lambda each: each.vault_type,
        settings=lambda each: " ".join(map("=".join, each.settings.items())),
    )


@app.command()
def disconnect(kind: Kind) -> None:
    """Remove a connection, with its keys."""
    from gofer_cli.client import open_client

    with open_client() as client:
        ids = {vault.vault_type: vault.vault_id for vault in client.vaults.list()}
        if kind not in ids:
            raise Invalid(f"There is no {kind} connection. See `gofer vault list`.")
        client.vaults.disconnect(ids[kind])
    notice(f"Disconnected {kind}.")


def _asked(kind: str) -> dict[str, str]:
    from typing import get_args

    from gofer_common.contracts.outside import Connection

    models = {m.model_fields["vault_type"].default: m for m in get_args(get_args(Connection)[0])}
    if kind not in models:
        raise Invalid(f"There is no vault {kind!r}. There are: {', '.join(models)}.")
    return {
        name: typer.prompt(name, hide_input=not field.repr, err=True)
        for name, field in models[kind].model_fields.items()
        if field.is_required()
    }


def _piped() -> dict[str, str]:
    import json

    try:
        return {name: value for name, value in json.load(sys.stdin).items() if name != "vault_type"}
    except (ValueError, AttributeError):
        raise Invalid("Standard input must be a JSON object of the vault's settings.") from None
