"""Seeing a run through: starting it, following it, and saving and showing its result."""

from collections.abc import Callable
from pathlib import Path

from gofer import Gofer, Run
from gofer_cli.client import display, saving, watching

_DEFAULT_OUT = Path("gofer-out")


def check_out(out: Path | None) -> None:
    saving.check_folder(out or _DEFAULT_OUT)


def perform(
    client: Gofer, start: Callable[[], Run], out: Path | None, as_json: bool, wait: bool = True
) -> None:
    if wait:
        final = watching.watch(client, start)
        conclude(client, final, out or _DEFAULT_OUT / final.run_id, as_json)
    else:
        run = start()
        print(display.as_json(run) if as_json else run.run_id)


def conclude(client: Gofer, final: Run, folder: Path | None, as_json: bool) -> None:
    saved = saving.Saved()
    try:
        if folder:
            saved = saving.save(client, final, folder)
    finally:  # the output is shown even if it can't be saved
        (watching.report_json if as_json else watching.report)(final, saved)
    watching.require_completed(final)
