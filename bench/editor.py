"""How soon the Studio's editor is usable with a 200-block agent, and how smooth it stays."""

from __future__ import annotations

import time

from playwright.sync_api import Page, sync_playwright

from . import isolation, meter, options, report
from .agents import Agents
from .drivers.gofer import running
from .sessions import row

_BLOCKS = 200
_SAMPLES = 20
_TIME_KEYS = """() => {
    window.lags = [];
    addEventListener("keydown", ({ timeStamp }) => requestAnimationFrame(() =>
        setTimeout(() => lags.push((performance.now() - timeStamp) / 1000))), true);
}"""
_SCROLL = """async () => {
    const frames = [];
    const pane = document.querySelector(".react-flow__pane");
    for (let last = await new Promise(requestAnimationFrame); frames.length < 300; ) {
        pane.dispatchEvent(new WheelEvent("wheel", { deltaY: 40, bubbles: true, view: window }));
        const now = await new Promise(requestAnimationFrame);
        frames.push((now - last) / 1000);
        last = now;
    }
    return frames;
}"""


def until_usable(page: Page, path: str) -> float:
    started = time.monotonic()
    page.goto(path, wait_until="commit")
    page.wait_for_function("() => document.querySelector('[data-label]')")
    return time.monotonic() - started


def until_painted(page: Page, key: str) -> list[float]:
    page.evaluate("() => { lags.length = 0 }")
    for count in range(1, _SAMPLES + 1):
        page.keyboard.press(key)
        page.wait_for_function("(count) => lags.length >= count", arg=count)
    return list(page.evaluate("() => lags"))


def main() -> None:
    args = options.parser(__doc__).parse_args()
    isolation.enter_loopback_namespace()
    meter.adopt_orphans()
    blocks = [
        {"block_type": "navigation", "label": f"step_{n}", "navigation_goal": f"Do step {n}."}
        for n in range(_BLOCKS)
    ]
    with running(args, "") as driver, sync_playwright() as playwright:
        agents = Agents(driver)
        path = f"/agents/{agents.save(blocks)}"
        browser = playwright.chromium.launch(executable_path=driver.context.chromium)
        page = agents.studio(browser, viewport={"width": 1440, "height": 900})
        meter.wait_until_quiet()
        rows = [{"what": "usable, nothing cached", "median_ms": until_usable(page, path) * 1000}]
        rows.append(row("usable again", [until_usable(page, path) for _ in range(1 + args.runs)]))
        page.evaluate(_TIME_KEYS)
        page.locator("[data-label]").first.click()
        rows.append(row("next block's form", until_painted(page, "ArrowDown")))
        rows.append(row("moving a block", until_painted(page, "Alt+ArrowDown")))
        page.get_by_role("textbox", name="Goal").click()
        rows.append(row("key to paint", until_painted(page, "a")))
        rows.append(row("frame while scrolling", page.evaluate(_SCROLL)))
    print(report.table(rows))
    report.emit(rows, args.json)


if __name__ == "__main__":
    main()
