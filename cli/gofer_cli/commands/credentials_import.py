"""`gofer credentials import`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from gofer_cli.commands.options import AsJson
from gofer_cli.failure import Invalid, notice

_REPORTED = ("row", "name", "outcome", "reason", "origins", "credential_id")


def import_logins(
    file: Annotated[Path, typer.Argument(help="The CSV file.")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would happen, and store nothing.")
    ] = False,
    update: Annotated[
        bool, typer.Option("--update", help="Replace logins that are stored already.")
    ] = False,
    encoding: Annotated[str | None, typer.Option(help="[default: UTF-8]")] = None,
    as_json: AsJson = False,
) -> None:
    """Store the logins of a password manager's CSV export.

    It reads those of Bitwarden, 1Password, Chrome, Firefox, LastPass, KeePass, Safari and Dashlane.
    """
    from gofer_cli.client import display, importing, open_client, password_exports

    entries = password_exports.read(file, encoding)
    with open_client() as client:
        importing.store(client, entries, update, dry_run)
    if as_json:
        print(display.as_json([{key: getattr(e, key) for key in _REPORTED} for e in entries]))
    elif entries:
        rows = [(str(e.row), e.name, e.outcome, e.reason or ", ".join(e.origins)) for e in entries]
        display.print_table(("ROW", "NAME", "OUTCOME", "ORIGINS OR REASON"), rows)
    counts = Counter(entry.outcome for entry in entries)
    total = ", ".join(f"{number} {outcome}" for outcome, number in counts.items()) or "No logins"
    last = "This was a dry run: nothing was stored." if dry_run else "Delete the file when done."
    notice(f"{total}. {last}")
    raise typer.Exit(Invalid.exit_code if counts["failed"] else 0)
