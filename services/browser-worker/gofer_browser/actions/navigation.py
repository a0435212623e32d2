"""Going to a page, going back, changing tabs, and waiting."""

import asyncio
import time
from urllib.parse import urljoin

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import TimeoutError as PlaywrightTimeoutError

from gofer_browser import runtime
from gofer_browser.actions.hand import ActionError, Hand, next_change
from gofer_browser.tabs import NAVIGATION_S
from gofer_browser.witness import Witness
from gofer_common.contracts.actions import Back, Goto, Tab, Wait
from gofer_common.egress import check_url
from gofer_common.errors import UnreachableError
from gofer_common.page_text import quotes
from gofer_common.places import origin

_WAIT_S = 10


async def goto(hand: Hand, action: Goto) -> None:
    link = await hand.secrets.link(action.url)
    hand.secrets.watch(hand.page.context)
    url = check_url(link or urljoin(hand.page.url, action.url), "The address")
    hand.performed = True
    try:
        response = await hand.page.goto(url, wait_until="commit", timeout=NAVIGATION_S * 1000)
    except PlaywrightTimeoutError:
        raise UnreachableError(f"{origin(url)} didn't answer within {NAVIGATION_S} s.") from None
    except PlaywrightError as error:
        if "Download is starting" in error.message or "ERR_ABORTED" in error.message:
            return
        await hand.tabs.settle()
        raise hand.tabs.failed_navigation or UnreachableError(runtime.first_line(error)) from None
    if response and (response.status in (404, 410) or response.status >= 500):
        await hand.tabs.settle()
        # Some apps serve working pages with such a status.
        if not await runtime.call(hand.page.main_frame, "hasControls"):
            raise UnreachableError(f"{url[:300]} answered with HTTP {response.status}.")


async def back(hand: Hand, action: Back) -> None:
    hand.performed = True
    await hand.page.go_back(wait_until="commit", timeout=NAVIGATION_S * 1000)


async def tab(hand: Hand, action: Tab) -> None:
    pages = hand.tabs.pages
    if action.number > len(pages):
        raise ActionError(f"there is no tab {action.number}; {len(pages)} are open")
    if action.close and len(pages) == 1:
        raise ActionError("the last tab can't be closed")
    hand.performed = True
    page = pages[action.number - 1]
    await (page.close() if action.close else hand.tabs.switch(page))


async def wait(hand: Hand, action: Wait) -> None:
    if action.seconds and not action.text:
        await asyncio.sleep(action.seconds)
        return
    witness = Witness(hand.tabs, hand.files)
    before = text = (await witness.snapshot()).text
    started = hand.files.started
    deadline = time.monotonic() + _WAIT_S
    while not (quotes.occurrences(action.text, text) if action.text else text != before):
        if hand.files.started > started:
            return
        if time.monotonic() >= deadline:
            expected = f'"{action.text}" did not appear' if action.text else "Nothing changed"
            hand.tabs.notes.append(f"{expected} in {_WAIT_S} s.")
            return
        await next_change(hand.tabs)
        text = (await witness.snapshot()).text
