"""Gofer's figures against its goals, as ratios within one run of the kit.

Each goal takes whichever peer, with whichever settings, does best on that goal's measure.
"""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from statistics import median

from .report import Record

SKYVERN = ("skyvern", "skyvern_v1")
PEERS = ("browser_use", *SKYVERN)
MAX_CALLS = {"form": 2, "wizard": 6, "portal": 4}  # one a page, and one to finish
MIN_SPEED_UP = 5
MAX_TOKEN_SHARE = 1 / 3
MAX_REPLAY_RATIO = 1.5
_SIGNS = {"<": operator.lt, "<=": operator.le, ">=": operator.ge}


def compare(runs: list[Record]) -> list[Record]:
    """One row for each goal whose drivers were run."""
    drivers = {run["driver"] for run in runs}
    workloads = list(dict.fromkeys(run["workload"] for run in runs))
    rows: list[Record] = []
    if "gofer" in drivers:
        rows += _first_run(runs, workloads, drivers)
    if "gofer_replay" in drivers:
        calls = _total(runs, "gofer_replay", workloads, "calls")
        rows.append(_row("replay's model calls", "all", calls, "<=", 0))
    if {"gofer_replay", "playwright_script"} <= drivers:
        for name in workloads:
            share = _share(runs, "gofer_replay", ["playwright_script"], [name], "wall_s")
            rows.append(_row("replay time / script's", name, share[0], "<=", MAX_REPLAY_RATIO))
    return rows


def ratios(runs: list[Record]) -> list[Record]:
    """The same ratios, for runs to which the goals don't apply."""
    rows = [row for row in compare(runs) if " / " in row["measure"]]
    return [{key: row[key] for key in row if key not in ("goal", "met")} for row in rows]


def _first_run(runs: list[Record], workloads: list[str], drivers: set[str]) -> Iterator[Record]:
    for name in workloads:
        if name in MAX_CALLS:
            calls = _total(runs, "gofer", [name], "calls")
            yield _row("model calls", name, calls, "<=", MAX_CALLS[name])
    if not drivers.intersection(PEERS):
        return
    for name in workloads:
        share, peer = _share(runs, "gofer", PEERS, [name], "wall_s")
        speed_up = 1 / share if share else None
        yield _row("fastest peer's time / first run's", name, speed_up, ">=", MIN_SPEED_UP) | peer
    share, peer = _share(runs, "gofer", PEERS, workloads, "input_tokens")
    yield _row("input tokens / thriftiest peer's", "all", share, "<=", MAX_TOKEN_SHARE) | peer
    for name in workloads:
        share, peer = _share(runs, "gofer", PEERS, [name], "cpu_s")
        yield _row("CPU time / thriftiest peer's", name, share, "<", 1) | peer
    if drivers.intersection(SKYVERN):
        for name in workloads:
            share, peer = _share(runs, "gofer", SKYVERN, [name], "peak_pss_mb")
            yield _row("peak memory / Skyvern's", name, share, "<", 1) | peer


def _share(
    runs: list[Record], driver: str, others: Sequence[str], workloads: list[str], key: str
) -> tuple[float | None, Record]:
    """`driver`'s figure over the lowest of the others', and whose that is."""
    figures = [(total, name) for name in others if (total := _total(runs, name, workloads, key))]
    own = _total(runs, driver, workloads, key)
    if own is None or not figures:
        return None, {}
    lowest, name = min(figures)
    return own / lowest, {"against": name}


def _total(runs: list[Record], driver: str, workloads: list[str], key: str) -> float | None:
    """The sum of each workload's median. Gofer gets no figure unless all its runs completed."""
    total = 0.0
    for workload in workloads:
        group = [run for run in runs if (run["driver"], run["workload"]) == (driver, workload)]
        good = [run for run in group if run["success"]]
        flawless = all(run["success"] and run["verdict"] == "completed" for run in group)
        if not good or (driver.startswith("gofer") and not flawless):
            return None
        total += median(run[key] for run in good)
    return total


def _row(measure: str, workload: str, value: float | None, sign: str, goal: float) -> Record:
    return {
        "measure": measure,
        "workload": workload,
        "value": "runs failed" if value is None else value,
        "goal": f"{sign} {goal:.2g}",
        "met": value is not None and _SIGNS[sign](value, goal),
    }
