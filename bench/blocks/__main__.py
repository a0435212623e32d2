"""Every block type and every interface, timed on a small and a large input."""

from __future__ import annotations

import json
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from gofer_orchestrator.blocks import BLOCKS

from .. import isolation, meter, options, report
from ..agents import Agents, RunError
from ..drivers.gofer import running
from ..report import Record
from . import browsing, data, interfaces, services  # noqa: F401 (they register their cases)
from .world import KINDS, Block, Case, World


def cost(agents: Agents, blocks: Sequence[Block], case: Case, runs: int) -> tuple[float, float]:
    """The median run's seconds, and the CPU seconds of all of the stack's processes."""
    agent_id, walls, cpus = agents.save(blocks, case.parameters), [], []
    for _ in range(runs):
        cpu_before, started = meter.cpu_s(), time.monotonic()
        agents.last = agents.start(agent_id)
        case.meanwhile(agents.last)
        agents.wait(agents.last, case.status)
        walls.append(time.monotonic() - started)
        cpus.append(meter.cpu_s() - cpu_before)
    return median(walls), median(cpus)


def measure(world: World, block_type: str, size: int, runs: int) -> Record:
    agents, kind = world.agents, KINDS[block_type]
    case = kind.make(world, size)
    world.model.reset()
    world.model.brain = case.brain or world.model.brain
    before_s, before_cpu_s = cost(agents, case.before, Case({}), runs) if case.before else (0, 0)
    block = {"block_type": block_type, "label": "it", **case.fields}
    linked = [each | {"next_block_label": "it"} for each in case.before[-1:]]
    seconds, cpu_s = cost(agents, [*case.before[:-1], *linked, block], case, runs)
    if case.shows:
        output = json.dumps(
            agents.http.get(f"/v1/runs/{agents.last}").json()["output"]["it_output"]
        )
        if case.shows not in output:
            raise RunError(f"its output lacks {case.shows}: {output[:300]}")
    return {
        "seconds": seconds - before_s,
        "cpu_s": cpu_s - before_cpu_s,
        "preparing_s": before_s,
        "calls": len(world.model.views) / runs,
    }


def main() -> None:
    parser = options.parser(__doc__)
    parts = [*BLOCKS, "interfaces"]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, metavar="BLOCK_TYPE")
    args = parser.parse_args()
    if missing := BLOCKS.keys() - KINDS.keys():
        raise SystemExit(f"These block types have no case: {', '.join(sorted(missing))}")
    isolation.enter_loopback_namespace()
    meter.adopt_orphans()
    results: dict[str, list[Record]] = {"blocks": [], "interfaces": []}
    with ExitStack() as stack:
        world = World(stack, Path(stack.enter_context(tempfile.TemporaryDirectory())))
        world.agents = Agents(stack.enter_context(running(args, world.model.url, **world.settings)))
        meter.idle_pss_mb()  # waits until it has finished warming up
        for block_type in (each for each in BLOCKS if each in args.only):
            for size in KINDS[block_type].sizes:
                row: Record = {"block": block_type, "size": size, "unit": KINDS[block_type].unit}
                try:
                    row |= measure(world, block_type, size, args.runs)
                except RunError as error:
                    row["error"] = str(error)
                results["blocks"].append(row)
                print(json.dumps(row), file=sys.stderr, flush=True)
        if "interfaces" in args.only:
            results["interfaces"] = interfaces.costs(world, args.runs)
    print(*(report.table(rows) for rows in results.values() if rows), sep="\n\n")
    report.emit(results, args.json)
    if failed := {row["block"] for row in results["blocks"] if "error" in row}:
        raise SystemExit(f"These failed: {', '.join(sorted(failed))}")


if __name__ == "__main__":
    main()
