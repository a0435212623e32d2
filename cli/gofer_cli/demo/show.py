"""The demo from start to end, through the public API."""

import json
from pathlib import Path
from typing import Any

from gofer import Gofer, Run
from gofer_cli.client import documents, saving, watching
from gofer_cli.client.display import line, progress, results
from gofer_cli.connection import connect, find_remote
from gofer_cli.demo import access, task
from gofer_cli.demo.portal import Portal
from gofer_cli.failure import Failure
from gofer_cli.stack.files import locked
from gofer_cli.stack.home import Home

BUNDLED = Path(__file__).with_name("routine.json")

_REPLAYED = """
This was a replay, not a live run. A model did this task once, on other invoices, and Gofer kept
its steps as a routine. Just now, Gofer followed that routine and called no model.

To run a live task, give Gofer a model:
  export ANTHROPIC_API_KEY=...    # or another provider's key: see `gofer config set --help`
  gofer demo --live
  gofer run "Download the newest invoice" --url https://portal.example.com

To read the routine as a Playwright script:
  gofer routine export {routine_id}"""


def replay(routine_file: Path) -> None:
    document = documents.read(routine_file, "The routine file")
    # Any other routine would not be found for the task, which would then go to the model.
    recorded_for = document.get("task") if isinstance(document, dict) else None
    if not isinstance(recorded_for, dict) or recorded_for.get("goal") != task.GOAL:
        raise Failure(f"{routine_file} is not the demo's routine. `--record` writes one.")
    if document.get("live_because"):
        raise Failure(f"{routine_file} is only part of a routine: the rest needs a model.")
    run, _ = _perform(document)
    print(_REPLAYED.format(routine_id=run.routine_id))


def live() -> None:
    _perform(None)


def record(routine_file: Path) -> None:
    saving.check_folder(routine_file.parent)
    _, learned = _perform(None)
    if learned is None:
        raise Failure(f"The run learned no routine, so {routine_file} was not written.")
    if "finish" not in learned:
        why = line(learned["live_because"]).plain
        raise Failure(f"The routine is partial, so {routine_file} was not written: {why}.")
    routine_file.parent.mkdir(parents=True, exist_ok=True)
    routine_file.write_text(json.dumps(learned, indent=2) + "\n")
    print(f"Wrote the routine to {routine_file}. Try it: gofer demo --routine {routine_file}")


def _perform(routine: dict[str, Any] | None) -> tuple[Run, dict[str, Any] | None]:
    """Replay `routine`, or with none run live. Returns the checked run, and what it learned."""
    home = Home.from_environment()
    if find_remote(home):
        raise Failure(
            "The demo's portal runs on this machine, so the demo needs the local stack. "
            "Unset GOFER_BASE_URL and GOFER_API_KEY."
        )
    connection = connect()
    with (
        locked(home.locks / "demo", "Waiting for another demo to end."),
        Gofer(connection.base_url, connection.api_key) as client,
        Portal() as portal,
        access.granted(connection, client, portal) as credential_id,
    ):
        progress.print(f"A portal with {len(portal.invoices)} new invoices is at {portal.url}")
        progress.print(line(task.GOAL, "bold"))
        if routine:
            client.routines.import_document(routine, portal.url)
        run = watching.watch(
            client,
            lambda: client.run_task(
                task.GOAL,
                url=portal.url,
                schema=task.SCHEMA,
                credential_ids=[credential_id],
                disable_cache=not routine,
                ai_fallback=False,
            ),
        )
        saved = saving.save(client, run, home.path / "demo" / run.run_id)
        watching.report(run, saved)
        watching.require_completed(run)
        _check(portal, run, saved, replayed=bool(routine))
        learned = run.learned_routine_id
        return run, client.routines.document(learned) if learned else None


def _check(portal: Portal, run: Run, saved: saving.Saved, replayed: bool) -> None:
    downloads = [path.read_bytes() for path in saved.downloads]
    if faults := task.differences(portal, run, downloads, replayed):
        raise Failure(line(f"The demo's result is wrong: {'; '.join(faults)}.").plain)
    checked = f"{portal.newest.number} is the portal's newest invoice. The output and PDF match it."
    results.print(line(f"Checked: {checked}", "green"))
