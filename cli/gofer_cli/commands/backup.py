"""`gofer backup` and `gofer restore`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

Servers = Annotated[
    bool,
    typer.Option(
        "--servers", help="Use the servers that the environment names, as `gofer serve` does."
    ),
]


def backup(
    file: Annotated[Path, typer.Argument(help="The file to write.")],
    encrypt_to: Annotated[
        str | None, typer.Option(metavar="KEY", help="An age or SSH public key, or its file.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace FILE.")] = False,
    servers: Servers = False,
) -> None:
    """Save the database, files and secrets in one file.

    The stack may be running. The file holds every password and key.
    """
    from gofer_cli.backups import running

    running.back_up(file, servers, encrypt_to, force)


def restore(
    file: Annotated[Path | None, typer.Argument(help="What `gofer backup` wrote.")] = None,
    identity: Annotated[
        Path | None, typer.Option(help="The private key's file, if it is encrypted.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Move the home's data aside.")] = False,
    resume: Annotated[
        bool,
        typer.Option(
            "--resume", help="Nothing has run since the backup: let runs and schedules go on."
        ),
    ] = False,
    check: Annotated[bool, typer.Option("--check", help="Only check the file.")] = False,
    servers: Servers = False,
    rolled_back_to: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%dT%H:%M:%S%z"],
            metavar="TIME",
            help="With --servers and no FILE: their own tools have restored them to this time, "
            "such as 2027-01-31T08:00:00Z.",
        ),
    ] = None,
) -> None:
    """Fill an empty home from a backup.

    Runs that were open are paused and schedules turned off, since they may have gone on after
    the backup. Their ids are printed.
    """
    from gofer_cli.backups import running

    if replace and servers:
        raise typer.BadParameter("--replace is for a home. Servers must be empty.")
    if file and not rolled_back_to:
        if check:
            running.check(file, identity)
        else:
            running.restore(file, servers, identity, replace, hold=not resume)
    elif rolled_back_to and servers and not (file or check or identity):
        running.settle(rolled_back_to.astimezone(UTC), hold=not resume)
    else:
        raise typer.BadParameter("Give either FILE, or --servers with --rolled-back-to.")
