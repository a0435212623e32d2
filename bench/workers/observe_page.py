"""Runs in a peer's venv: observe one loaded page repeatedly and write the timings as JSON."""

import asyncio
import json
import sys
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

Observe = Callable[[bool], Awaitable[tuple[str, int]]]  # screenshots? -> (text, image count)
VIEWPORT = {"width": 1920, "height": 1080}  # both peers' default


async def skyvern(chromium: str) -> tuple[Callable[[str], Awaitable[object]], Observe]:
    from skyvern.forge import app
    from skyvern.forge.forge_app_initializer import start_forge_app
    from skyvern.forge.sdk.core import skyvern_context

    start_forge_app()
    skyvern_context.set(skyvern_context.SkyvernContext())
    state = await app.BROWSER_MANAGER.get_or_create_for_script()
    page = await state.get_or_create_page()

    async def observe(screenshots: bool) -> tuple[str, int]:
        cleanup = app.AGENT_FUNCTION.cleanup_element_tree_factory()
        scraped = await state.scrape_website(page.url, cleanup, take_screenshots=screenshots)
        return scraped.build_element_tree(), len(scraped.screenshots)

    return page.goto, observe


async def browser_use(chromium: str) -> tuple[Callable[[str], Awaitable[object]], Observe]:
    from browser_use import Browser

    browser = Browser(headless=True, executable_path=chromium)
    await browser.start()

    async def observe(screenshots: bool) -> tuple[str, int]:
        state = await browser.get_browser_state_summary(include_screenshot=screenshots)
        return state.dom_state.llm_representation(), int(bool(state.screenshot))

    return browser.navigate_to, observe


async def playwright(chromium: str) -> tuple[Callable[[str], Awaitable[object]], Observe]:
    from playwright.async_api import async_playwright

    browser = await (await async_playwright().start()).chromium.launch(executable_path=chromium)
    page = await browser.new_page(viewport=VIEWPORT)

    async def observe(screenshots: bool) -> tuple[str, int]:
        text = await page.aria_snapshot(mode="ai")
        if screenshots:
            await page.screenshot()
        return text, int(screenshots)

    return page.goto, observe


async def gofer(chromium: str) -> tuple[Callable[[str], Awaitable[object]], Observe]:
    from playwright.async_api import async_playwright

    from gofer_browser import observer, runtime
    from gofer_browser.chromium import Window
    from gofer_browser.tabs import Tabs
    from gofer_common.contracts.browser import Observe as Request
    from gofer_common.egress import EgressPolicy, EgressProxy

    async def nothing(*_: object) -> None:
        pass

    browser = await (await async_playwright().start()).chromium.launch(executable_path=chromium)
    page = await browser.new_page(viewport=VIEWPORT)
    await page.context.add_init_script(runtime.SCRIPT)
    window = Window(page.context, page, EgressProxy(EgressPolicy()), nothing)
    tabs = Tabs(window, lambda _: None, nothing)
    await tabs.start()
    request = Request(org_id="bench", session_id="bench", epoch=0)

    async def observe(screenshots: bool) -> tuple[str, int]:
        await tabs.settle()
        sight = await observer.look(tabs, "Download the newest invoice", request)
        if screenshots:
            await page.screenshot()
        return sight.text, int(screenshots)

    return page.goto, observe


async def main(observer: str, chromium: str, runs: str, output: str, *urls: str) -> None:
    observers = {each.__name__: each for each in (skyvern, browser_use, playwright, gofer)}
    goto, observe = await observers[observer](chromium)
    await goto(urls[0])
    await observe(True)  # warm-up
    samples = []
    for url in urls:
        for screenshots in [False, True] * int(runs):
            await goto(url)
            started = time.monotonic()
            text, images = await observe(screenshots)
            wall_s = time.monotonic() - started
            samples.append(
                {
                    "url": url,
                    "screenshots": screenshots,
                    "wall_s": wall_s,
                    "text": text,
                    "images": images,
                }
            )
    await asyncio.to_thread(Path(output).write_text, json.dumps(samples))
    print("finished", file=finished, flush=True)


finished, sys.stdout = sys.stdout, sys.stderr  # keep the libraries' output off the pipe
asyncio.run(main(*sys.argv[1:]))
