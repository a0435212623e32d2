"""Runs a suite's tasks in parallel, and reports each as it ends."""

import signal
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches
from pathlib import Path

from gofer_cli.client.display import line, progress, results
from gofer_cli.connection import connect
from gofer_cli.eval.report import Report
from gofer_cli.eval.results import Result
from gofer_cli.eval.suite import Suite
from gofer_cli.eval.trial import Trials
from gofer_cli.failure import Failure, Invalid
from gofer_cli.stack.files import locked


@dataclass(frozen=True)
class Options:
    out: Path | None
    only: list[str] | None
    rest: bool
    failed: bool
    parallel: int
    model: str | None
    engine: str | None
    max_steps: int


def evaluate(suite: Suite, options: Options) -> None:
    _check(suite, options)
    connection = connect()
    if suite.local and not connection.local:
        raise Failure(
            f"The sites of {suite.name} run on this machine, so it needs the local stack. "
            "Unset GOFER_BASE_URL and GOFER_API_KEY."
        )
    folder = options.out or Path("gofer-eval", f"{datetime.now():%Y%m%d-%H%M%S}")
    folder.mkdir(parents=True, exist_ok=True)
    settings = {name: getattr(options, name) for name in ("model", "engine", "max_steps")}
    with locked(folder / ".lock", f"Waiting for another evaluation that writes to {folder}."):
        report = Report(folder, suite)
        tasks = _chosen(suite, options, report.results.latest)
        progress.print(line(f"{suite.method}\nTasks to run: {len(tasks)}. Report: {report.index}"))
        _run(Trials(connection, suite, folder, settings), tasks, options.parallel, report)
    summary = report.results.summary
    counts = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in summary.items())
    results.print(line(f"{suite.name}: {counts}"))
    if summary["not_checked"]:
        raise Failure(f"Some tasks could not be checked: {report.index} says why.")


def _check(suite: Suite, options: Options) -> None:
    for name in options.only or []:
        if name not in suite.tasks:
            near = "".join(
                f" Did you mean {each}?" for each in get_close_matches(name, suite.tasks, 1)
            )
            raise Invalid(f"{name} is not among the tasks.{near}")
    has_report = options.out and (options.out / "results.json").exists()
    if (options.failed or options.rest) and not has_report:
        raise Invalid("--failed and --rest need --out, the folder of an earlier report.")


def _chosen(suite: Suite, options: Options, latest: dict[str, Result]) -> list[str]:
    tasks = list(dict.fromkeys(options.only or suite.tasks))
    if not (options.failed or options.rest):
        return tasks
    return [
        task
        for task in tasks
        if (options.failed and not latest[task].verdict.passed if task in latest else options.rest)
    ]


def _run(trials: Trials, tasks: list[str], parallel: int, report: Report) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with trials.client, ThreadPoolExecutor(parallel) as pool:
        try:
            for done in as_completed([pool.submit(trials.perform, task) for task in tasks]):
                report.add(result := done.result())
                why = " ".join(filter(None, [result.verdict.reason, result.failure_reason]))
                text = f"{result.task}: {result.outcome} ({result.status}). {why}"
                progress.print(line(text, "green" if result.verdict.passed else "red"))
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            trials.stop()
            raise
