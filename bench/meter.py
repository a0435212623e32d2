"""CPU and memory of every process descended from this one (Linux only).

The site and the model are threads of this process, so they are left out.
"""

from __future__ import annotations

import ctypes
import os
import re
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_SAMPLE_S = 0.25
_left_out: set[psutil.Process] = set()
BROWSERS = ("chrom", "headless")  # how the names of their processes begin


def adopt_orphans() -> None:
    """Keep browser processes in our tree, and so in the totals, after their parent exits."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def descendants() -> list[psutil.Process]:
    return [each for each in psutil.Process().children(recursive=True) if each not in _left_out]


@contextmanager
def left_out() -> Iterator[None]:
    """Processes started in here serve the workload: they are neither metered nor ended."""
    before = set(descendants())
    yield
    _left_out.update(set(descendants()) - before)


def cpu_s() -> float:
    own = os.times()
    total = own.children_user + own.children_system
    for process in descendants():
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])  # its own time plus its reaped children's
    return total


def pss_mb() -> float:
    return sum(pss_mb_by_program().values())


def pss_mb_by_program() -> dict[str, float]:
    totals_kb: Counter[str] = Counter()
    for process in descendants():
        with suppress(OSError, psutil.Error):
            if found := re.search(
                r"^Pss: +(\d+)", Path(f"/proc/{process.pid}/smaps_rollup").read_text(), re.M
            ):
                totals_kb[process.name()] += int(found[1])
    return {name: kb / 1024 for name, kb in totals_kb.most_common()}


def idle_pss_mb() -> float:
    """After three quiet seconds, since a framework may go on loading once it has started."""
    wait_until_quiet(quiet_s=3)
    return pss_mb()


def wait_until_quiet(quiet_s: float = 1, limit_s: float = 30) -> None:
    """Wait for work that outlives the result, such as closing the browser or encoding video."""
    deadline = time.monotonic() + limit_s
    while time.monotonic() < deadline:
        before = cpu_s()
        time.sleep(quiet_s)
        if cpu_s() - before < 0.05 * quiet_s:
            return


def is_named(process: psutil.Process, *beginnings: str) -> bool:
    with suppress(psutil.Error):
        return process.status() != psutil.STATUS_ZOMBIE and process.name().startswith(beginnings)
    return False


def browser_is_open() -> bool:
    return any(is_named(process, *BROWSERS) for process in descendants())


def end_descendants() -> None:
    end(descendants())


def end(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()
    psutil.wait_procs(processes, timeout=5)


class Meter:
    """Measures a `with` block. `cpu_s` is exact; the other two are sampled."""

    def __init__(self, every_s: float = _SAMPLE_S) -> None:
        self._every_s = every_s

    def __enter__(self) -> Meter:
        self.cpu_s = 0.0
        self.peak_pss_mb = 0.0
        self._cpu_before = cpu_s()
        self._first = self._own_cpu()
        self._last = dict(self._first)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._sample, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._stop.set()
        self._thread.join()
        self.peak_pss_mb = max(self.peak_pss_mb, pss_mb())
        self.cpu_s = cpu_s() - self._cpu_before

    @property
    def cpu_s_by_program(self) -> dict[str, float]:
        totals: Counter[str] = Counter()
        for pid, (name, seconds) in self._last.items():
            totals[name] += round((seconds - self._first.get(pid, ("", 0))[1]) * 100)
        return {name: ticks / 100 for name, ticks in totals.most_common() if ticks}

    def _sample(self) -> None:
        while not self._stop.wait(self._every_s):
            self.peak_pss_mb = max(self.peak_pss_mb, pss_mb())
            self._last.update(self._own_cpu())

    @staticmethod
    def _own_cpu() -> dict[int, tuple[str, float]]:
        seen = {}
        for process in descendants():
            with suppress(psutil.Error):
                seen[process.pid] = (process.name(), sum(process.cpu_times()[:2]))
        return seen
