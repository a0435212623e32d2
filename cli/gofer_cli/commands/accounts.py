"""`gofer quotas`, `gofer usage` and `gofer audit`."""

from datetime import datetime
from itertools import islice
from typing import Annotated

import typer

from gofer_cli.commands.options import AsJson, Org

Everyone = Annotated[bool, typer.Option("--all", help="As the operator, of every organization.")]
Day = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="A day, in UTC.")]
Part = Annotated[str, typer.Option(help="Only entries in which it holds this text.")]


def quotas(
    changes: Annotated[list[str] | None, typer.Argument(metavar="[NAME=NUMBER|none]...")] = None,
    org: Org = None,
    as_json: AsJson = False,
) -> None:
    """Show an organization's quotas and their use or, with --org, set them."""
    from gofer_cli.client import display, open_client, open_operator

    wanted = dict(map(_change, changes or []))
    if wanted and not org:
        raise typer.BadParameter("only the operator sets quotas: add --org NAME.")
    if org:
        with open_operator() as operator:
            found = operator.set_quotas(org, **wanted) if wanted else operator.quotas(org)
    else:
        with open_client() as client:
            found = client.quotas()
    if as_json:
        return print(found.model_dump_json(indent=2))
    rows = [
        (name, _number(found.used.get(name), ""), _number(limit, "none"))
        for name, limit in found.quotas.items()
    ]
    return display.print_table(("QUOTA", "USED", "LIMIT"), rows)


def usage(since: Day = None, until: Day = None, everyone: Everyone = False) -> None:
    """Print each day's runs, tokens and cost as CSV. This month, by default."""
    from gofer_cli.client import open_client, open_operator

    with open_operator() if everyone else open_client() as client:
        print(client.accounts.usage_csv(since and since.date(), until and until.date()), end="")


def audit(
    action: Part = "",
    actor: Part = "",
    target: Part = "",
    limit: Annotated[int, typer.Option(min=1, help="The most entries to show.")] = 50,
    everyone: Everyone = False,
    as_json: AsJson = False,
) -> None:
    """Show who changed what, newest first."""
    from gofer_cli.client import display, open_client, open_operator

    with open_operator() if everyone else open_client() as client:
        found = list(
            islice(client.accounts.audit(action=action, actor=actor, target=target), limit)
        )
    display.print_records(found, ("created_at", "actor", "action", "target", "status"), as_json)


def _change(text: str) -> tuple[str, float | None]:
    name, _, value = text.partition("=")
    try:
        return name.replace("-", "_"), None if value.lower() == "none" else float(value)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not NAME=NUMBER or NAME=none.") from None


def _number(value: float | None, otherwise: str) -> str:
    return otherwise if value is None else f"{value:,.2f}".removesuffix(".00")
