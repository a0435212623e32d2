"""Time `gofer up` until it is healthy and `gofer --help`, and measure the idle stack's memory."""

from __future__ import annotations

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from . import isolation, meter, options, report
from .drivers.base import Context
from .drivers.gofer import Driver
from .loopback import Response, serve
from .report import Record


def seconds(action: Callable[[], object]) -> float:
    started = time.monotonic()
    action()
    return time.monotonic() - started


def sample(args: argparse.Namespace, directory: Path, model_url: str) -> Record:
    directory.mkdir(parents=True)
    gofer = Driver(Context(directory, Path(args.chromium), model_url, args.timeout))
    try:
        record = {"help_s": seconds(lambda: gofer.command("--help").wait())}
        record["new_home_s"] = seconds(gofer.start)
        gofer.stack.terminate()
        gofer.stack.wait()
        record["restart_s"] = seconds(gofer.start)
        return {**record, "idle_pss_mb": meter.idle_pss_mb()}
    finally:
        meter.end_descendants()


def main() -> None:
    args = options.parser(__doc__).parse_args()
    isolation.enter_loopback_namespace()
    meter.adopt_orphans()
    models = {"none": "", "set": serve(lambda *_: Response(status=404))}  # never called

    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(args.keep or scratch).absolute()
        for name, url in models.items():
            samples = [sample(args, root / f"{name}-{n}", url) for n in range(args.runs)]
            rows.append({"model": name} | {k: median(s[k] for s in samples) for k in samples[0]})
    print(report.table(rows))
    report.emit(rows, args.json)


if __name__ == "__main__":
    main()
