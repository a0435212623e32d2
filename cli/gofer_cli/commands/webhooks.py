"""`gofer webhooks`."""

from itertools import islice
from typing import Annotated

import typer

from gofer_cli.commands.options import AsJson
from gofer_cli.failure import Failure, notice

app = typer.Typer(help="The webhooks' secret, and the log of deliveries.", no_args_is_help=True)


@app.command()
def secret() -> None:
    """Print the secret that verifies the header webhook-signature."""
    from gofer_cli.client import open_client

    with open_client() as client:
        print(client.webhooks.secret().secret)


@app.command()
def rotate(
    overlap_hours: Annotated[int, typer.Option(help="The old secret signs too, so long.")] = 24,
) -> None:
    """Make a new secret, and print it."""
    from gofer_cli.client import display, open_client

    with open_client() as client:
        made = client.webhooks.rotate_secret(overlap_hours)
    print(made.secret)
    if made.previous_until:
        notice(f"The old secret signs too, until {display.local_time(made.previous_until)}.")


@app.command("list")
def list_deliveries(
    run: Annotated[str, typer.Option(help="Only this run's.")] = "",
    failed: Annotated[bool, typer.Option("--failed", help="Only what never arrived.")] = False,
    limit: Annotated[int, typer.Option(min=1)] = 20,
    as_json: AsJson = False,
) -> None:
    """List the attempts, newest first."""
    from gofer_cli.client import display, open_client

    with open_client() as client:
        found = list(islice(client.webhooks.deliveries(run_id=run, failed=failed), limit))
    display.print_list(
        found,
        as_json,
        "There is no such delivery.",
        delivery=lambda each: each.delivery_id,
        time=lambda each: each.created_at,
        message=lambda each: f"{each.type or ''} {each.run_id or ''}",
        url=lambda each: each.url,
        result=lambda each: each.error or f"delivered ({each.status_code})",
    )


@app.command()
def redeliver(delivery_id: str) -> None:
    """Send a delivery's message once more, to the same address."""
    from gofer_cli.client import display, open_client

    with open_client() as client:
        delivery = client.webhooks.redeliver(delivery_id)
    if delivery.error:
        raise Failure(display.printable(delivery.error))
    notice(f"Delivered ({delivery.status_code}).")
