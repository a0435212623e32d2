"""Run drivers on workloads and print a table plus JSON."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

from . import goals, isolation, meter, options, report, workloads
from .drivers.base import BaseDriver, Context
from .model import Model
from .report import Record
from .site import Site
from .workloads import Workload

_LESSON_SEED = -1
DRIVERS = ("gofer", "gofer_replay", "browser_use", "skyvern", "playwright_script")  # the kit's


class Judge(Protocol):
    """Serves a workload, and says from its own records whether that was done."""

    url: str
    solved_at: float | None

    def load(self, workload: Workload) -> None: ...
    @property
    def mistakes(self) -> list[str]: ...
    @property
    def success(self) -> bool: ...


@dataclass(frozen=True)
class Course:
    site: Judge
    build: Callable[[str, int, int], Workload]  # from a name, a layout's seed and the values' seed
    warmup: Callable[[], Workload]


def measure(
    driver: BaseDriver,
    course: Course,
    model: Model,
    workload: Workload,
    transcript: Path | None = None,
    warm: bool = True,
) -> Record:
    site, lesson = course.site, workload
    if driver.learns_on_other_values:
        lesson = course.build(workload.name, workload.layout, _LESSON_SEED)
    site.load(lesson)
    model.load(lesson.solution)
    driver.prepare(site.url, lesson)
    if warm:
        driver.open_browser()
    else:
        driver.close_browser()
    meter.wait_until_quiet()
    browser_open = meter.browser_is_open()
    site.load(workload)
    model.load(workload.solution, transcript)
    with meter.Meter() as used:
        started = time.monotonic()
        verdict = driver.run_workload(site.url, workload)
        wall_s = time.monotonic() - started
        meter.wait_until_quiet()
    finished = site.success and verdict != "timed_out"  # or the limit would count as its time
    return {
        "success": finished and (driver.may_call_model or not model.calls),
        "verdict": verdict,
        "mistakes": site.mistakes,
        "browser_open": browser_open,
        "wall_s": wall_s,
        "solved_s": site.solved_at and site.solved_at - started,
        "cpu_s": used.cpu_s,
        "cpu_s_by_program": used.cpu_s_by_program,
        "peak_pss_mb": used.peak_pss_mb,
        "calls": len(model.calls),
        "calls_by_kind": Counter(call.kind for call in model.calls),
        "input_tokens": sum(call.input_tokens for call in model.calls),
        "images": sum(call.images for call in model.calls),
        "output_tokens": sum(call.output_tokens for call in model.calls),
        "stand_in_s": sum(call.own_s for call in model.calls),
        "load_average": os.getloadavg()[0],
    }


def benchmark(
    name: str, course: Course, args: argparse.Namespace, directory: Path, results: Record
) -> None:
    """Start one driver, warm it up, and add its start-up record and its runs to `results`."""
    driver_class = import_module(f".drivers.{name}", __package__).Driver
    dialect = import_module(f".dialects.{driver_class.dialect}", __package__).reply
    warmup = course.warmup()
    model = Model(dialect, warmup.solution, args.latency)
    directory.mkdir(parents=True)
    chromium = isolation.browser_launcher(args.chromium, directory)
    driver: BaseDriver = driver_class(Context(directory, chromium, model.url, args.timeout))
    startup: Record = {"driver": name, "version": driver.peer.version()}

    def record(key: str, count: int, warm: bool) -> None:
        for seed in range(args.seed, args.seed + count):
            for kind in args.workloads:
                transcript = directory / f"{kind}-{seed}.jsonl" if args.keep and warm else None
                workload = course.build(kind, seed, seed)
                run = {"driver": name, "workload": kind, "seed": seed}
                run |= measure(driver, course, model, workload, transcript, warm)
                print(json.dumps(run), file=sys.stderr, flush=True)
                if args.warmup and run["browser_open"] != warm:
                    raise SystemExit(f"{name}'s browser was {'not ' * warm}open before that run")
                results[key].append(run)

    try:
        started, cpu_before = time.monotonic(), meter.cpu_s()
        driver.start()
        startup |= {
            "start_s": time.monotonic() - started,
            "start_cpu_s": meter.cpu_s() - cpu_before,
        }
        startup["idle_pss_mb"] = meter.idle_pss_mb()
        if args.warmup:
            measure(driver, course, model, warmup)
        if name in DRIVERS:
            record("runs", args.runs, warm=True)
            startup["final_pss_mb"] = meter.pss_mb()
            record("cold_runs", args.cold_runs, warm=False)
        else:
            record("other_runs", args.other_runs, warm=True)
    finally:
        meter.end_descendants()
    results["drivers" if name in DRIVERS else "other_drivers"].append(startup)


def parser(
    description: str | None, names: Sequence[str], **drivers: Any
) -> argparse.ArgumentParser:
    result = options.parser(description)
    result.add_argument("drivers", help="module names under drivers/", **drivers)
    result.add_argument("--workloads", nargs="+", choices=names, default=names)
    result.add_argument("--cold-runs", type=int, default=0, help="runs with no browser open")
    result.add_argument("--other-runs", type=int, default=1, help="runs of a peer's other settings")
    result.add_argument("--latency", type=float, default=0, help="seconds added to each model call")
    result.add_argument("--warmup", action=argparse.BooleanOptionalAction, default=True)
    return result


def side_by_side(course: Course, args: argparse.Namespace) -> None:
    browser = subprocess.run([args.chromium, "--version"], capture_output=True, text=True).stdout
    found: Record = {"browser": browser.strip(), "cores": os.cpu_count(), "latency_s": args.latency}
    found |= {key: [] for key in ("drivers", "runs", "cold_runs", "other_drivers", "other_runs")}
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.drivers:
            benchmark(name, course, args, Path(args.keep or scratch, name).absolute(), found)
    warm = found["runs"] + found["other_runs"]
    found |= {"goals": goals.compare(warm), "cold_ratios": goals.ratios(found["cold_runs"])}
    tables = {
        "Warm: the browser is open": report.summarise(warm),
        "Cold: the run starts the browser": report.summarise(found["cold_runs"]),
        "Starting": found["drivers"] + found["other_drivers"],
        "Goals, warm with warm": found["goals"],
        "Cold with cold": found["cold_ratios"],
    }
    for title, rows in tables.items():
        if rows:
            print(f"{title}\n\n{report.table(rows)}\n")
    report.emit(found, args.json)


def main() -> None:
    args = parser(__doc__, workloads.NAMES, nargs="+").parse_args()
    isolation.enter_loopback_namespace()
    meter.adopt_orphans()
    warmup = workloads.build("portal", layout=0, values=0, rows=10)
    side_by_side(Course(Site(warmup), workloads.build, lambda: warmup), args)


if __name__ == "__main__":
    main()
