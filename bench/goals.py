"""Gofer's figures against its goals, as ratios within one run of the kit."""

from __future__ import annotations

from collections.abc import Iterator
from statistics import median

from .report import Record

PEERS = ("browser_use", "skyvern")
MAX_CALLS = {"form": 2, "wizard": 6, "portal": 4}  # one a page, and one to finish
MIN_SPEED_UP = 5
MAX_TOKEN_SHARE = 1 / 3
MAX_REPLAY_RATIO = 1.5


def compare(runs: list[Record]) -> list[Record]:
    """One row for each goal whose drivers were run."""
    drivers = {run["driver"] for run in runs}
    workloads = list(dict.fromkeys(run["workload"] for run in runs))
    rows: list[Record] = []
    if "gofer" in drivers:
        rows += _first_run(runs, workloads, [peer for peer in PEERS if peer in drivers])
    if {"gofer_replay", "playwright_script"} <= drivers:
        for name in workloads:
            replay = _total(runs, "gofer_replay", [name], "wall_s")
            ratio = _ratio(replay, _total(runs, "playwright_script", [name], "wall_s"))
            rows.append(_row("replay time / script's", name, ratio, at_most=MAX_REPLAY_RATIO))
    return rows


def _first_run(runs: list[Record], workloads: list[str], peers: list[str]) -> Iterator[Record]:
    def best_peer(names: list[str], key: str) -> float | None:
        return min(filter(None, (_total(runs, peer, names, key) for peer in peers)), default=None)

    for name in workloads:
        calls = _total(runs, "gofer", [name], "calls")
        yield _row("model calls", name, calls, at_most=MAX_CALLS[name])
    if not peers:
        return
    for name in workloads:
        ratio = _ratio(best_peer([name], "wall_s"), _total(runs, "gofer", [name], "wall_s"))
        yield _row("fastest peer's time / first run's", name, ratio, at_least=MIN_SPEED_UP)
    tokens = _total(runs, "gofer", workloads, "input_tokens")
    share = _ratio(tokens, best_peer(workloads, "input_tokens"))
    yield _row("input tokens / thriftiest peer's", "all", share, at_most=MAX_TOKEN_SHARE)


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


def _ratio(above: float | None, below: float | None) -> float | None:
    return above / below if above is not None and below else None


def _row(
    measure: str, workload: str, value: float | None, at_least: float = 0, at_most: float = 0
) -> Record:
    met = value is not None and (value >= at_least if at_least else value <= at_most)
    return {
        "measure": measure,
        "workload": workload,
        "value": "runs failed" if value is None else value,
        "goal": f">= {at_least:.2g}" if at_least else f"<= {at_most:.2g}",
        "met": met,
    }
