"""Options that several commands take."""

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from gofer import Budget

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Out = Annotated[
    Path | None, typer.Option(help="Where to save results.  [default: gofer-out/<run id>]")
]
NoWait = Annotated[bool, typer.Option("--no-wait", help="Print the run's id, and don't follow it.")]
Headed = Annotated[bool, typer.Option("--headed", help="Show the browser.")]
NoReplay = Annotated[
    bool, typer.Option("--no-replay", help="Run live, even if there is a routine.")
]
Ask = Annotated[
    bool, typer.Option("--ask", help="Pause for you at a CAPTCHA, an approval or a missing answer.")
]
Session = Annotated[str | None, typer.Option(metavar="ID", help="Use this open browser session.")]
Profile = Annotated[str | None, typer.Option(metavar="NAME", help="Start from this profile.")]
Proxy = Annotated[
    str | None, typer.Option(metavar="LOCATION", help="Go through the operator's proxy for it.")
]
BrowserAddress = Annotated[
    str | None, typer.Option(metavar="URL", help="Use your own browser, at its CDP address.")
]
_HEADER = "'NAME: VALUE'|@FILE"
Headers = Annotated[
    list[str] | None, typer.Option(metavar=_HEADER, help="Send it to the sites named. Repeatable.")
]
CdpHeaders = Annotated[
    list[str] | None,
    typer.Option(metavar=_HEADER, help="Send it to --browser-address. Repeatable."),
]


def _finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter("it must be a number.")
    return value


MaxCost = Annotated[
    float | None,
    typer.Option(min=0, callback=_finite, metavar="USD", help="The most to spend on models."),
]
MaxTokens = Annotated[int | None, typer.Option(min=0, help="The most tokens, in and out.")]
MaxCalls = Annotated[int | None, typer.Option(min=0, help="The most model calls.")]
MaxMinutes = Annotated[int | None, typer.Option(min=1, help="The most minutes of running.")]


def budget(cost: float | None, tokens: int | None, calls: int | None) -> "Budget":
    return {"max_cost_usd": cost, "max_tokens": tokens, "max_model_calls": calls}


Org = Annotated[
    str | None, typer.Option(metavar="NAME", help="As the operator, for this organization.")
]


def read_unseen(prompt: str, hidden: bool = True) -> str:
    """Asked for, or all of standard input: an argument would show in the shell's history."""
    if sys.stdin.isatty():
        return str(typer.prompt(prompt, "", hide_input=hidden, show_default=False, err=True))
    return sys.stdin.read().rstrip("\r\n")
