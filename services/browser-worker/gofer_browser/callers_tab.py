"""Finding the tab that a script has open, among those of its browser."""

import time
from collections.abc import Callable

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page

from gofer_browser.tabs import Tabs
from gofer_common.contracts.browser_options import OpenTab
from gofer_common.errors import ConflictError
from gofer_common.places import origin

_BLANK = ("about:blank", "chrome://newtab/", "chrome://new-tab-page/")
_JUST_NOW_S = 10


async def among(
    pages: list[Page], wanted: OpenTab, was_at: Callable[[Page], bool] = lambda _: False
) -> Page:
    """Never a guess: an action in the wrong tab can't be taken back."""
    if wanted.target_id:
        for page in sorted(pages, key=lambda page: page.url != wanted.url):
            if await _target_id(page) == wanted.target_id:
                return page
        raise ConflictError("That tab is closed, or belongs to another browser.")
    found = [page for page in pages if _same(page.url, wanted.url)] or list(filter(was_at, pages))
    if len(found) > 1:
        raise ConflictError(f"{len(found)} tabs are at that url. Close all but one of them.")
    if not (found or (pages and all(page.url in _BLANK for page in pages))):
        raise ConflictError("No tab of the browser is at that url. Open the page first.")
    return (found or pages)[0]


async def switch_to(tabs: Tabs, wanted: OpenTab) -> None:
    def was_at(page: Page) -> bool:
        """The page may have moved on since the script read its address."""
        left = tabs.left.get(page, ())
        return any(
            _same(url, wanted.url) and time.monotonic() - at < _JUST_NOW_S for url, at in left
        )

    if not (wanted.url or wanted.target_id):
        return
    await tabs.traffic.until(lambda: len(tabs.pages) == len(tabs.current.context.pages), 2)
    page = await among(tabs.pages, wanted, was_at)
    if page is not tabs.current:
        await tabs.switch(page)


def still_to_open(page: Page, wanted: OpenTab | None) -> str | None:
    return wanted.url if wanted and origin(wanted.url) and page.url in _BLANK else None


def _same(one: str, other: str) -> bool:
    return other in (one, one.removesuffix("/") if one == f"{origin(one)}/" else one)


async def _target_id(page: Page) -> str | None:
    try:
        devtools = await page.context.new_cdp_session(page)
        found = await devtools.send("Target.getTargetInfo")
        await devtools.detach()
    except PlaywrightError:  # it has just closed
        return None
    return str(found["targetInfo"]["targetId"])
