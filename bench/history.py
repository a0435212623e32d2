"""Listing and searching through the API, with a million runs stored in one organization."""

from __future__ import annotations

import asyncio
import time
from statistics import median

from sqlalchemy import text

from gofer_common.platform import connect
from gofer_common.settings import Settings

from . import isolation, meter, options, report
from .agents import Agents
from .drivers.gofer import running

# One in a thousand has failed, and one in fifty is another agent's.
_COPIES = """
    INSERT INTO runs SELECT (json_populate_record(runs, json_build_object(
        'id', 'wr_' || (1700000000000000 + n::bigint * 60000137)
            || lpad((n * 7 % 999983)::text, 6, '0'),
        'title', 'Invoices of firm ' || n,
        'searched', 'invoices of firm ' || n || ' https://portal' || n % 200 || '.example.com '
            || left(md5(n::text), 10),
        'status', CASE WHEN n % 1000 = 0 THEN 'failed' ELSE 'completed' END,
        'errors', CASE WHEN n % 1000 = 0 THEN
            '[{"error_code": "locked", "reasoning": "Locked"}]' ELSE '[]' END::json,
        'agent_id', CASE WHEN n % 50 = 0 THEN 'wpid_other' ELSE agent_id END,
        'created_at', created_at - n * interval '1 minute'))).*
    FROM runs, generate_series(1, CAST(:count AS integer)) AS n WHERE id = :run"""
_INDEXES = "SELECT indexname, indexdef FROM pg_indexes WHERE indexname LIKE 'runs_by_%'"
_REQUESTS = {
    "the newest": "/v1/runs",
    "page 100": "/v1/runs?page=100&page_size=100",
    "a rare status": "/v1/runs?status=failed",
    "a status that none has": "/v1/runs?status=paused&status=timed_out",
    "a type that none has": "/v1/runs?run_type=task_v2",
    "one agent's": "/v1/runs?agent_id=wpid_other",
    "an error code": "/v1/agents/runs?error_code=locked",
    "search: in every run": "/v1/runs?search_key=Invoices",
    "search: in one of 200": "/v1/runs?search_key=portal137.",
    "search: an input of one run": "/v1/runs?search_key=e10adc3949",
    "search: a title of one run": "/v1/runs?search_key=firm 987654",
    "search: part of an id": "/v1/runs?search_key=1707407376",
    "search: in none": "/v1/runs?search_key=receipts",
}


async def copy_run(agents: Agents, run_id: str, count: int) -> None:
    stack = agents.home.running()
    assert stack
    async with connect(Settings(**stack.settings), "bench") as platform:
        async with platform.db.transaction() as session:  # indexes are quicker to build at once
            run = (await session.connection()).execute
            indexes = (await run(text(_INDEXES))).all()
            for name, _ in indexes:
                await run(text(f"DROP INDEX {name}"))
            await run(text(_COPIES).bindparams(run=run_id, count=count))
            await run(text("SET LOCAL maintenance_work_mem = '512MB'"))
            for _, definition in indexes:
                await run(text(definition))
        await platform.db.execute(text("VACUUM ANALYZE runs"))


def main() -> None:
    parser = options.parser(__doc__)
    parser.add_argument("--count", type=int, default=1_000_000)
    args = parser.parse_args()
    isolation.enter_loopback_namespace()
    meter.adopt_orphans()
    rows = []
    with running(args, "") as driver:
        agents = Agents(driver)
        nothing = {"block_type": "conditional", "branch_conditions": [{"is_default": True}]}
        agents.seconds([{"label": "pass", **nothing}], 1)
        asyncio.run(copy_run(agents, agents.last, args.count))
        meter.wait_until_quiet()
        for what, path in _REQUESTS.items():
            times = []
            for _ in range(args.runs * 5):
                started = time.monotonic()
                found = agents.http.get(path).raise_for_status().json()
                times.append((time.monotonic() - started) * 1000)
            rows.append(
                {
                    "what": what,
                    "found": len(found),
                    "median_ms": median(times),
                    "worst_ms": max(times),
                }
            )
    print(report.table(rows))
    report.emit(rows, args.json)


if __name__ == "__main__":
    main()
