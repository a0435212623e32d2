"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Out = Annotated[
    Path | None, typer.Option(help="Where to save results.  [default: gofer-out/<run id>]")
]
NoWait = Annotated[bool, typer.Option("--no-wait", help="Print the run's id, and don't follow it.")]
Headed = Annotated[bool, typer.Option("--headed", help="Show the browser.")]
NoReplay = Annotated[
    bool, typer.Option("--no-replay", help="Run live, even if there is a routine.")
]
