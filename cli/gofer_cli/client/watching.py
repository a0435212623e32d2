"""Showing a run as it goes, and its result."""

import signal
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from rich.text import Text

from gofer import Event, Gofer, GoferError, Run, Usage
from gofer_cli.client.display import as_json, line, printable, progress, results
from gofer_cli.client.saving import Saved
from gofer_cli.failure import Failure

_MODES = {"live": "live", "replay": "replayed", "mixed": "partly replayed"}


def watch(client: Gofer, start: Callable[[], Run]) -> Run:
    """Start a run, and show its steps until it is final. Ctrl-C cancels it."""
    # Held back until the run's id is known: a run must not go on with nobody watching.
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    run = None
    try:
        try:
            run = start()
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
        progress.print(line(f"Run {run.run_id}", "dim"))
        return _follow(client, run.run_id)
    except KeyboardInterrupt:
        if run is None:
            raise
        progress.print(line("Canceling…", "yellow"))
        client.cancel(run.run_id)
        return client.wait(run.run_id)


def _follow(client: Gofer, run_id: str) -> Run:
    try:
        for event in client.events(run_id):
            if event.run:
                return event.run
            _show(event)
    except GoferError as error:
        raise Failure(f"{error} (run {run_id} may still be going)") from None
    return client.get_run(run_id)


def _show(event: Event) -> None:
    if event.type == "action":
        mark = ("  ✗ ", "red") if event.error else ("  ✓ ", "green")
        progress.print(Text.assemble(mark, line(event.text)))
        if event.error:
            progress.print(Text.assemble("    ", line(event.error, "red")))
    elif event.text:
        progress.print(line(event.text, "dim" if event.type == "thought" else "cyan"))


def report(run: Run, saved: Saved) -> None:
    """For people."""
    if run.output is not None:
        print(printable(run.output) if isinstance(run.output, str) else as_json(run.output))
    facts = [
        *(("Evidence", f"{evidence.kind}: {evidence.value}") for evidence in run.evidence),
        *(("Error", f"{error.error_code}: {error.reasoning}") for error in run.errors),
        *(("Output", str(path)) for path in filter(None, [saved.output])),
        *(("File", str(path)) for path in saved.downloads),
        *(("Recording", str(path)) for path in saved.recordings),
        *(("Replayed", routine_id) for routine_id in filter(None, [run.routine_id])),
        *(("Learned", routine_id) for routine_id in filter(None, [run.learned_routine_id])),
    ]
    for label, fact in facts:
        results.print(Text.assemble((f"{label:<10}", "dim"), printable(fact.replace("\n", " "))))
    results.print(
        Text.assemble(
            (run.status.replace("_", " ").capitalize(), _colour(run)), f" {_summary(run)}"
        )
    )


def report_json(run: Run, saved: Saved) -> None:
    """For programs: the run, with the absolute paths of what was saved."""

    def paths(value: Path | list[Path] | None) -> object:
        return (
            [paths(p) for p in value]
            if isinstance(value, list)
            else value and str(value.absolute())
        )

    where = {name: paths(value) for name, value in asdict(saved).items()}
    print(as_json(run.model_dump(mode="json") | {"saved": where}))


def require_completed(run: Run) -> None:
    if run.status != "completed":
        reason = run.failure_reason or f"The run was {run.status}."
        raise Failure(line(reason).plain)


def _colour(run: Run) -> str:
    return "bold green" if run.status == "completed" else "bold red"


def _summary(run: Run) -> str:
    seconds = ((run.finished_at or run.created_at) - run.created_at).total_seconds()
    parts = [f"in {seconds:.1f} s", _MODES.get(run.mode or ""), _spending(run.usage)]
    return ", ".join(filter(None, parts))


def _spending(usage: Usage) -> str:
    calls = f"{usage.model_calls} model call{'' if usage.model_calls == 1 else 's'}"
    if not usage.model_calls:
        return f"{calls}, $0"
    cost = "price unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    return f"{calls}, {usage.input_tokens + usage.output_tokens:,} tokens, {cost}"
