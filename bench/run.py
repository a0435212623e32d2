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
from importlib import import_module
from pathlib import Path

from . import goals, isolation, meter, options, report, workloads
from .drivers.base import BaseDriver, Context
from .model import Model
from .report import Record
from .site import Site

_LESSON_SEED = -1


def measure(
    driver: BaseDriver,
    site: Site,
    model: Model,
    workload: workloads.Workload,
    transcript: Path | None,
) -> Record:
    lesson = workload
    if driver.learns_on_other_values:
        lesson = workloads.build(workload.name, workload.layout, _LESSON_SEED)
    site.load(lesson)
    model.load(lesson.solution)
    driver.prepare(site.url, lesson)
    meter.wait_until_quiet()
    site.load(workload)
    model.load(workload.solution, transcript)
    with meter.Meter() as used:
        started = time.monotonic()
        verdict = driver.run_workload(site.url, workload)
        wall_s = time.monotonic() - started
        meter.wait_until_quiet()
    return {
        "success": site.success and (driver.may_call_model or not model.calls),
        "verdict": verdict,
        "mistakes": site.mistakes,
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


def benchmark(name: str, args: argparse.Namespace, directory: Path) -> tuple[Record, list[Record]]:
    """Start one driver, warm it up, and measure it; return its start-up record and its runs."""
    driver_class = import_module(f".drivers.{name}", __package__).Driver
    dialect = import_module(f".dialects.{driver_class.dialect}", __package__).reply
    warmup = workloads.build("portal", layout=0, values=0, rows=10)
    site, model = Site(warmup), Model(dialect, warmup.solution, args.latency)
    directory.mkdir(parents=True)
    chromium = isolation.browser_launcher(args.chromium, directory)
    driver: BaseDriver = driver_class(Context(directory, chromium, model.url, args.timeout))
    startup: Record = {"driver": name, "version": driver.peer.version()}
    runs = []
    try:
        started, cpu_before = time.monotonic(), meter.cpu_s()
        driver.start()
        startup |= {
            "start_s": time.monotonic() - started,
            "start_cpu_s": meter.cpu_s() - cpu_before,
        }
        startup["idle_pss_mb"] = meter.idle_pss_mb()
        if args.warmup:
            measure(driver, site, model, warmup, None)
        for seed in range(args.seed, args.seed + args.runs):
            for workload in args.workloads:
                transcript = directory / f"{workload}-{seed}.jsonl" if args.keep else None
                result = measure(
                    driver, site, model, workloads.build(workload, seed, seed), transcript
                )
                runs.append({"driver": name, "workload": workload, "seed": seed, **result})
                print(json.dumps(runs[-1]), file=sys.stderr, flush=True)
        startup["final_pss_mb"] = meter.pss_mb()
    finally:
        meter.end_descendants()
    return startup, runs


def main() -> None:
    parser = options.parser(__doc__)
    parser.add_argument("drivers", nargs="+", help="module names under drivers/")
    parser.add_argument("--workloads", nargs="+", choices=workloads.NAMES, default=workloads.NAMES)
    parser.add_argument("--latency", type=float, default=0, help="seconds added to each model call")
    parser.add_argument("--warmup", action=argparse.BooleanOptionalAction, default=True)
    args = parser.parse_args()
    isolation.enter_loopback_namespace()
    meter.adopt_orphans()

    with tempfile.TemporaryDirectory() as scratch:
        root = Path(args.keep or scratch).absolute()
        results = [benchmark(name, args, root / name) for name in args.drivers]
    startups = [startup for startup, _ in results]
    runs = [run for _, driver_runs in results for run in driver_runs]
    browser = subprocess.run([args.chromium, "--version"], capture_output=True, text=True).stdout
    setting = {"browser": browser.strip(), "cores": os.cpu_count(), "latency_s": args.latency}
    print(report.table(report.summarise(runs)), report.table(startups), sep="\n\n")
    if against_goals := goals.compare(runs):
        print(f"\n{report.table(against_goals)}")
        print("Gofer and the script keep a browser open; the peers start one in each timed run.")
    report.emit({**setting, "drivers": startups, "runs": runs, "goals": against_goals}, args.json)


if __name__ == "__main__":
    main()
