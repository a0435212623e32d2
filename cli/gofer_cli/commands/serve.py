"""`gofer serve`, `gofer migrate` and `gofer deploy`: Gofer on servers of your own."""

from pathlib import Path
from typing import Annotated

import typer

from gofer_cli.failure import Failure

deploy = typer.Typer(no_args_is_help=True, help="Set up NATS and Vault for `gofer serve`.")


def serve(
    service: Annotated[
        str, typer.Argument(help="api, orchestrator, browser-worker, llm-gateway or vault.")
    ],
) -> None:
    """Run one service, on servers that the environment names.

    It needs GOFER_DATABASE_URL, GOFER_NATS_URL, GOFER_TEMPORAL_ADDRESS, GOFER_S3_URL,
    GOFER_S3_ACCESS_KEY and GOFER_S3_SECRET_KEY. The api and the orchestrator also need
    GOFER_LINK_SECRET, and the vault service GOFER_VAULT_URL and a login. See docs/deploy.md.
    """
    from gofer_cli import single_service

    single_service.run(service)


def migrate() -> None:
    """Prepare the servers that the environment names for this version of `gofer serve`."""
    from gofer_cli import single_service

    single_service.migrate()


@deploy.command()
def nats_config() -> None:
    """Print NATS's users, each with only the subjects that its service needs."""
    from gofer_common import access

    print("# Made by `gofer deploy nats-config`. The passwords come from NATS's environment.")
    print(access.nats_authorization(lambda name: f"${access.password_variable(name)}"))


@deploy.command()
def vault(
    url: Annotated[str, typer.Option(envvar="GOFER_VAULT_URL", help="Vault's address.")],
    keys: Annotated[
        Path | None,
        typer.Option(help="Initialize and unseal Vault, keeping its key and root token here."),
    ] = None,
    watch: Annotated[
        Path | None,
        typer.Option(help="Stay, and unseal it after each restart. Makes this file once ready."),
    ] = None,
) -> None:
    """Give Vault the engine, the policy and the AppRole that the vault service needs.

    It acts with VAULT_TOKEN, or with the root token in --keys. The AppRole's two ids are
    GOFER_VAULT_ROLE_ID and GOFER_VAULT_SECRET_ID; without them, no AppRole is made.
    """
    from gofer_common.errors import GoferError
    from gofer_vault import setup

    if watch and not keys:
        raise Failure("--watch needs --keys, to unseal Vault with.")
    try:
        setup.run(url, keys, watch)
    except GoferError as error:
        raise Failure(str(error)) from None
