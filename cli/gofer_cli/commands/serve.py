"""`gofer serve`."""

from typing import Annotated

import typer


def serve(
    service: Annotated[
        str, typer.Argument(help="api, orchestrator, browser-worker, llm-gateway or vault.")
    ],
) -> None:
    """Run one service, on servers that the environment names.

    It needs GOFER_DATABASE_URL, GOFER_NATS_URL, GOFER_TEMPORAL_ADDRESS, GOFER_S3_URL,
    GOFER_S3_ACCESS_KEY, GOFER_S3_SECRET_KEY and GOFER_LINK_SECRET. The vault service also needs
    GOFER_VAULT_URL and GOFER_VAULT_TOKEN.
    """
    from gofer_cli import single_service

    single_service.run(service)
