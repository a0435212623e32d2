"""`gofer demo`."""

from pathlib import Path
from typing import Annotated

import typer


def demo(
    live: Annotated[
        bool, typer.Option("--live", help="Use the configured model instead of replaying.")
    ] = False,
    record: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="Run live, and write the learned routine to this file."),
    ] = None,
    routine: Annotated[
        Path | None, typer.Option(help="Replay this recording instead of the bundled one.")
    ] = None,
) -> None:
    """Fetch an invoice from a bundled portal by replaying a routine. Needs no model."""
    if routine and (live or record):
        raise typer.BadParameter("it can't go with --live or --record.", param_hint="--routine")
    from gofer_cli.demo import show

    if record:
        show.record(record)
    elif live:
        show.live()
    else:
        show.replay(routine or show.BUNDLED)
