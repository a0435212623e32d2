"""Prints the figures of docs/local-stack.md: `.venv/bin/python -m tests.stack.measure`."""

import os
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from tests.support.stack import Stack

ROUNDS = 5
SETTLE_S = 10


def seconds(action):
    started = time.monotonic()
    action()
    return time.monotonic() - started


def report(what, samples):
    print(f"{what:<14}{statistics.median(samples):.2f} s (slowest {max(samples):.2f})")


def memory(stack):
    gofer = psutil.Process(stack.process.pid)
    megabytes = Counter()
    for process in (gofer, *gofer.children(recursive=True)):
        megabytes[process.name()] += process.memory_full_info().pss / 1e6
    for name, size in [*megabytes.most_common(), ("total", megabytes.total())]:
        print(f"{name:<18}{size:4.0f} MB PSS")


def main(folder):
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    first, later, stops = [], [], []
    for number in range(ROUNDS):
        stack = Stack(folder / str(number))
        for starts in (first, later):
            starts.append(seconds(stack.start))
            stops.append(seconds(stack.stop))
    report("new home", first)
    report("existing home", later)
    report("stop", stops)
    report("--help", [seconds(lambda: stack.gofer("--help")) for _ in range(ROUNDS)])
    with stack:
        time.sleep(SETTLE_S)
        memory(stack)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
