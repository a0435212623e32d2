"""`gofer budget`."""

import json
from typing import Annotated, Any, Literal

import typer

from gofer_cli.commands.options import AsJson, MaxCalls, MaxCost, MaxMinutes, MaxTokens, Org

app = typer.Typer(no_args_is_help=True, help="An organization's caps for each day and month.")

Period = Annotated[Literal["day", "month"], typer.Argument(help="A calendar one, in UTC.")]
_NAMES = ("max_cost_usd", "max_tokens", "max_model_calls", "max_minutes")


@app.command()
def show(org: Org = None, as_json: AsJson = False) -> None:
    """Show the caps in force, and how much of each is used."""
    _print(_call(org, "day", {}), as_json)


@app.command("set")
def set_caps(
    period: Period,
    max_cost: MaxCost = None,
    max_tokens: MaxTokens = None,
    max_calls: MaxCalls = None,
    max_minutes: MaxMinutes = None,
    org: Org = None,
    as_json: AsJson = False,
) -> None:
    """Lower your organization's caps or, with --org, set the highest that one may have."""
    given = zip(_NAMES, (max_cost, max_tokens, max_calls, max_minutes), strict=True)
    caps: dict[str, float | None] = {name: value for name, value in given if value is not None}
    if not caps:
        raise typer.BadParameter("give a cap, such as --max-cost 20.")
    _print(_call(org, period, caps), as_json)


@app.command()
def reset(period: Period, org: Org = None, as_json: AsJson = False) -> None:
    """Go back to the operator's caps or, with --org, to the defaults."""
    _print(_call(org, period, dict.fromkeys(_NAMES)), as_json)


def _call(
    org: str | None, period: Literal["day", "month"], caps: dict[str, float | None]
) -> list[dict[str, Any]]:
    from gofer_cli.client import open_client, open_operator

    if org:
        with open_operator() as operator:
            found = operator.set_budget(org, period, **caps) if caps else operator.budget(org)
    else:
        with open_client() as client:
            found = client.budget.set(period, **caps) if caps else client.budget.get()
    return [cap.model_dump() for cap in found]


def _print(caps: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        return print(json.dumps(caps, indent=2))
    print(f"{'PERIOD':8}{'MEASURE':12}{'USED':>14}{'CAP':>14}  SET BY")
    for cap in caps:
        digits = 2 if cap["measure"] == "cost_usd" else 0
        amounts = "".join(f"{cap[name]:>14,.{digits}f}" for name in ("used", "limit"))
        print(f"{cap['scope']:8}{cap['measure']:12}{amounts}  {cap['set_by']}")
    return None
