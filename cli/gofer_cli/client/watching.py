"""Showing a run as it goes, and its result."""

import signal
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from rich.text import Text

from gofer import Event, Gofer, GoferError, Run, TimelineItem, Usage
from gofer_cli.client import questions
from gofer_cli.client.display import (
    as_json,
    counted,
    line,
    local_time,
    printable,
    progress,
    results,
)
from gofer_cli.client.saving import Saved
from gofer_cli.failure import Failure, from_api

_MODES = {"live": "live", "replay": "replayed", "mixed": "partly replayed"}
_MARKS = {"completed": ("✓ ", "green"), "running": ("▸ ", "yellow")}
_OUTPUT_CHARS = 20_000  # a longer output is only saved
_OUTPUT_LINES = 100  # likewise on a terminal, where it would push the steps out of sight
_EVIDENCE = 10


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
        going_on = f", going on from the failure of {run.rerun_of}" if run.rerun_of else ""
        progress.print(line(f"Run {run.run_id}{going_on}", "dim"))
        return follow(client, run.run_id)
    except KeyboardInterrupt:
        if run is None:
            raise
        progress.print(line("Canceling…", "yellow"))
        client.cancel(run.run_id)
        return client.wait(run.run_id)


def follow(client: Gofer, run_id: str) -> Run:
    try:
        for event in client.events(run_id):
            if event.run:
                return event.run
            if event.type == "pause":
                _show_if_open(client, run_id, event.pause_id)
            else:
                _show(event)
    except GoferError as error:
        raise from_api(f"{error} (run {run_id} may still be going)", error.status_code) from None
    return client.get_run(run_id)


def _show_if_open(client: Gofer, run_id: str, pause_id: str | None) -> None:
    try:
        for pause in client.pauses(run_id):
            if pause.pause_id == pause_id and pause.url:
                questions.show(progress, pause)
    except GoferError:  # the stream is patient, and says so if Gofer stays away
        progress.print(line(f"The run has a question. See `gofer runs show {run_id}`.", "yellow"))


def _show(event: Event) -> None:
    if event.type == "action":
        mark = ("  ✗ ", "red") if event.error else ("  ✓ ", "green")
        progress.print(Text.assemble(mark, line(event.text)))
        if event.error:
            progress.print(Text.assemble("    ", line(event.error, "red")))
    elif event.type == "block":
        name = _block_name(event.label or "", event.iteration or [])
        if event.status == "running":
            progress.print(Text.assemble("▸ ", line(name, "bold"), " ", line(event.text, "dim")))
        elif event.status != "completed":
            progress.print(line(f"✗ {name} {event.status}: {event.error or ''}", "red"))
    elif event.text:
        progress.print(line(event.text, "dim" if event.type == "thought" else "cyan"))


def _block_name(label: str, iteration: list[int]) -> str:
    return label + "".join(f"[{index}]" for index in iteration)


def describe(run: Run, timeline: list[TimelineItem]) -> None:
    """A run in any state, for people."""
    results.print(Text.assemble(line(run.title, "bold"), " ", line(run.run_id, "dim")))
    _show_blocks(timeline, "")
    for pause in run.pauses:
        questions.show(results, pause)
    report(run, Saved())
    if run.failure_reason:
        results.print(line(run.failure_reason, "red"))


def _show_blocks(items: list[TimelineItem], indent: str) -> None:
    """Of a loop's blocks, those that didn't complete."""
    for item in items:
        block = item.block
        if block.superseded or (indent and block.status == "completed" and not item.children):
            continue
        passes = len({tuple(child.block.iteration) for child in item.children})
        facts = [block.status, passes and counted(passes, "iteration"), block.kept and "kept"]
        said = ", ".join(str(fact) for fact in facts if fact)
        reason = f": {block.failure_reason}" if block.failure_reason else ""
        mark = _MARKS.get(block.status, ("✗ ", "red"))
        name = _block_name(block.label, block.iteration)
        results.print(Text.assemble(indent, mark, line(f"{name} {said}{reason}")))
        _show_blocks(item.children, indent + "  ")


def report(run: Run, saved: Saved) -> None:
    """For people."""
    if run.output is not None:
        text = printable(run.output) if isinstance(run.output, str) else as_json(run.output)
        floods = results.is_terminal and text.count("\n") >= _OUTPUT_LINES
        if not saved.output or not (floods or len(text) > _OUTPUT_CHARS):
            print(text)
    evidence = run.evidence[-_EVIDENCE:]
    facts = [
        *(("Evidence", f"{each.kind}: {each.value}") for each in evidence),
        *(("Error", f"{error.error_code}: {error.reasoning}") for error in run.errors),
        *(("Untraced", f"{place} stands on no page") for place in run.untraced[:_EVIDENCE]),
        *(("Live", why) for why in run.live_steps[-_EVIDENCE:]),
        *(("Output", str(path)) for path in filter(None, [saved.output])),
        *(("File", str(path)) for path in saved.downloads),
        *(("Recording", str(path)) for path in saved.recordings),
        *(("Replayed", routine_id) for routine_id in filter(None, [run.routine_id])),
        *(("Learned", routine_id) for routine_id in filter(None, [run.learned_routine_id])),
        *(("Rerun of", run_id) for run_id in filter(None, [run.rerun_of])),
    ]
    for label, fact in facts:
        results.print(Text.assemble((f"{label:<10}", "dim"), printable(fact.replace("\n", " "))))
    status = "Retrying" if run.retry_pending else run.status.replace("_", " ").capitalize()
    results.print(Text.assemble((status, _colour(run)), f" {_summary(run)}"))


def report_json(run: Run, saved: Saved) -> None:
    """For programs: the run, with the absolute paths of what was saved."""

    def paths(value: Path | list[Path] | None) -> object:
        return (
            [paths(p) for p in value]
            if isinstance(value, list)
            else value and str(value.absolute())
        )

    where = {name: paths(value) for name, value in asdict(saved).items()}
    print(as_json(dict(run) | {"saved": where}))


def require_completed(run: Run) -> None:
    if run.status != "completed":
        reason = run.failure_reason or f"The run was {run.status}."
        raise Failure(line(reason).plain)


def _colour(run: Run) -> str:
    if not run.finished_at:
        return "bold yellow"
    return "bold green" if run.status == "completed" else "bold red"


def _summary(run: Run) -> str:
    when = f"(created {local_time(run.created_at)})"
    if run.finished_at:
        when = f"in {(run.finished_at - run.created_at).total_seconds():.1f} s"
    attempt = f"attempt {run.attempt}" if run.attempt > 1 else None
    return ", ".join(
        filter(
            None, [when, attempt, _MODES.get(run.mode or ""), _spending(run.usage), _savings(run)]
        )
    )


def _spending(usage: Usage) -> str:
    calls = counted(usage.model_calls, "model call")
    if not usage.model_calls:
        return f"{calls}, $0"
    cost = "price unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    return f"{calls}, {usage.input_tokens + usage.output_tokens:,} tokens, {cost}"


def _savings(run: Run) -> str:
    calls, cost = run.savings.model_calls, run.savings.cost_usd
    money = f" and ${cost:.4f}" if cost else ""
    return f"replay saved {counted(calls, 'call')}{money}" if calls else ""
