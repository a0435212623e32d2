"""How soon the Studio is usable, and how it copes with a long run and a long list."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from statistics import median

from playwright.sync_api import Page, sync_playwright
from sqlalchemy import text

from gofer_common.platform import connect
from gofer_common.settings import Settings

from . import isolation, meter, options, report
from .agents import Agents
from .drivers.gofer import running
from .history import copy_run
from .report import Record

_RUNS, _STEPS = 100_000, 1000
_ACTIONS = """
    INSERT INTO journal (id, org_id, run_id, block_run_id, created_at, epoch, position, step, kind,
        summary, reasoning, replayed, may_commit, repeatable, state, committed)
    SELECT 'act_' || n, org_id, run_id, id, created_at, 1, n, n, 'click',
        'click link "Row ' || n || '"', 'Open the next row', false, false, false, 'done', false
    FROM block_runs, generate_series(1, CAST(:count AS integer)) AS n WHERE run_id = :run"""
# Scrolls on each frame, and gives the time between frames.
_FRAMES = """async (element) => {
    const times = [];
    for (let frame = 0; frame < 90; frame++) {
        element.scrollTop -= 150;
        times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, at) => time - times[at]);
}"""


async def fill(agents: Agents, run_id: str) -> None:
    await copy_run(agents, run_id, _RUNS)
    stack = agents.home.running()
    assert stack
    async with connect(Settings(**stack.settings), "bench") as platform:
        await platform.db.execute(text(_ACTIONS).bindparams(run=run_id, count=_STEPS))
        await platform.db.execute(text("ANALYZE"))


def until(page: Page, act: Callable[[], object], selector: str) -> float:
    meter.wait_until_quiet()
    started = time.monotonic()
    act()
    page.wait_for_function("wanted => document.querySelector(wanted)", arg=selector)
    return (time.monotonic() - started) * 1000


def row(number: int) -> str:
    return f"a[href^='/runs/wr_{1_700_000_000_000_000 + number * 60_000_137}']"


def visit(page: Page, run_id: str) -> dict[str, float]:
    """Milliseconds. The browser's cache is empty at first."""
    took = {"home, first visit": until(page, lambda: page.goto("/"), "textarea")}
    took["100,000 runs: list"] = until(page, lambda: page.goto("/runs"), row(1))
    took["next page"] = until(page, page.get_by_role("button", name="Next").click, row(60))
    search = page.get_by_role("searchbox")
    took["search"] = until(page, lambda: search.fill("firm 98765"), row(98765))
    took["1,000 steps: open"] = until(page, lambda: page.goto(f"/runs/{run_id}"), "#act_1000")
    took["steps: a frame, scrolling"] = median(page.locator(".steps").evaluate(_FRAMES))
    return took


def main() -> None:
    args = options.parser(__doc__).parse_args()
    isolation.enter_loopback_namespace()
    meter.adopt_orphans()
    with running(args, "") as driver:
        agents = Agents(driver)
        run_id = agents.start(agents.save([{"block_type": "wait", "label": "rest", "wait_sec": 1}]))
        agents.wait(run_id)
        asyncio.run(fill(agents, run_id))
        visits = []
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=driver.context.chromium)
            for _ in range(args.runs):
                page = agents.studio(browser)
                visits.append(visit(page, run_id))
                page.close()
    rows: list[Record] = [
        {"what": what, "median_ms": median(each[what] for each in visits)} for what in visits[0]
    ]
    print(report.table(rows))
    report.emit(rows, args.json)


if __name__ == "__main__":
    main()
