"""`gofer import`."""

import os
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gofer_cli.commands.options import AsJson
from gofer_cli.failure import Invalid, notice

if TYPE_CHECKING:
    from gofer_cli.moving.haul import Item

_KEY = "SKYVERN_API_KEY"
_REPORTED = ("source", "title", "outcome", "agent_id", "folder", "reasons", "attention")


def import_agents(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="JSON, YAML or ZIP files, or folders of them."),
    ] = None,
    from_url: Annotated[
        str | None,
        typer.Option(metavar="URL", help=f"A server to read. Its key is {_KEY}, or is asked for."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would happen, and store nothing.")
    ] = False,
    update: Annotated[
        bool, typer.Option("--update", help="Save a new version of agents imported before.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Bring agents over from Skyvern, and report what needs attention."""
    from gofer_cli.client import display, open_client
    from gofer_cli.moving import files, server, storing
    from gofer_cli.moving.haul import Haul

    if bool(paths) == bool(from_url):
        raise Invalid("Give either files to import, or --from-url.")
    haul = server.read(from_url, _key()) if from_url else Haul(files.read(paths or []))
    with open_client() as client:
        storing.store(client, haul, update, dry_run)
    if as_json:
        print(display.as_json([{key: getattr(i, key) for key in _REPORTED} for i in haul.items]))
    else:
        for item in haul.items:
            _show(item)
    counts = Counter(item.outcome for item in haul.items)
    said = [", ".join(f"{number} {outcome}" for outcome, number in counts.items()) or "No agents"]
    if counts["kept"] and not update:
        said.append("--update replaces those that were kept")
    if dry_run:
        said.append("This was a dry run: nothing was stored")
    notice(f"{'. '.join(said)}.")
    raise typer.Exit(Invalid.exit_code if counts["refused"] else 0)


def _key() -> str:
    """Never an option, which other users of the machine could read."""
    key = os.environ.get(_KEY, "")
    if not key and sys.stdin.isatty():
        key = typer.prompt("That server's API key", hide_input=True, err=True)
    if not key.strip():
        raise Invalid(f"Set {_KEY} to that server's API key.")
    return key


def _show(item: "Item") -> None:
    from gofer_cli.client import display

    name = f"{item.title} ({item.source})" if item.title else item.source
    heading = f"{item.outcome}: {name}" + (f" as {item.agent_id}" if item.agent_id else "")
    display.results.print(display.line(heading, "red" if item.outcome == "refused" else "bold"))
    for text in item.reasons or item.attention:
        display.results.print("  -", display.line(text))
