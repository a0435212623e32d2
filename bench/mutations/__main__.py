"""Replays routines on mutated pages. Fails on a wrong action or value, or on too many stops."""

from __future__ import annotations

import sys
import time
from collections import Counter

from .. import isolation, meter, options, report
from ..drivers.gofer import running
from ..model import Model, Reply, Request
from ..workloads import Solution
from . import trials
from .changes import COSMETIC, HAZARDS

_COSMETIC_GOAL = 0.95


def _reply(request: Request, _: Solution) -> Reply:
    if '"met"' in request.texts[0]:
        return Reply("verify", {"met": True})
    return Reply("plan", trials.brain(request.texts[1], "\n".join(request.texts[1:])))


def main() -> None:
    parser = options.parser(__doc__)
    parser.add_argument("--count", type=int, default=1000, help="mutations in all")
    parser.add_argument("--pages", nargs="+", choices=trials.JOBS, default=list(trials.JOBS))
    parser.add_argument("--at-once", type=int, default=10, help="runs at the same time")
    args = parser.parse_args()
    isolation.enter_loopback_namespace()
    meter.adopt_orphans()
    done, started = [], time.monotonic()
    with running(args, Model(_reply, Solution({}, "")).url) as driver:
        for trial in trials.run(driver.api, args.pages, args.count, args.seed, args.at_once):
            done.append(trial)
            if trial.wrong or (trial.cosmetic and trial.verdict == "stopped"):
                print(*vars(trial).values(), file=sys.stderr, flush=True)
    kinds = []
    for change in (*COSMETIC, *HAZARDS):
        mine = [trial for trial in done if trial.change == change.__name__]
        verdicts = Counter("wrong" if trial.wrong else trial.verdict for trial in mine)
        counts = {verdict: verdicts[verdict] for verdict in ("replayed", "stopped", "wrong")}
        kinds.append({"change": change.__name__, "cosmetic": change in COSMETIC, **counts})
    cosmetic = [trial.verdict == "replayed" for trial in done if trial.cosmetic]
    total = {
        "seed": args.seed,
        "pages": len(args.pages),
        "mutations": len(done),
        "wrong": sum(trial.wrong for trial in done),
        "cosmetic": len(cosmetic),
        "cosmetic_replayed": sum(cosmetic),
        "seconds": round(time.monotonic() - started),
    }
    print(report.table(kinds), report.table([total]), sep="\n\n")
    misses = [vars(t) for t in done if t.wrong or (t.cosmetic and t.verdict == "stopped")]
    report.emit(total | {"changes": kinds, "misses": misses}, args.json)
    sys.exit(total["wrong"] > 0 or sum(cosmetic) < _COSMETIC_GOAL * len(cosmetic))


if __name__ == "__main__":
    main()
