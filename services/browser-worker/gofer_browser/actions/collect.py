"""Gathering a whole list or table."""

import asyncio
import re
from contextlib import suppress

from playwright.async_api import Frame

from gofer_browser import runtime
from gofer_browser.actions.hand import ActionError, Hand, when_ready
from gofer_browser.frames import visible_frames
from gofer_browser.lists.columns import tabulate
from gofer_browser.lists.gathering import Gathering, PartialError, views
from gofer_browser.lists.view import View
from gofer_common.contracts.actions import Collect
from gofer_common.contracts.listing import Listing
from gofer_common.packing import pack

_APPEARS_S = 5
_CANDIDATES = 8
_PROBED = 30


async def collect(hand: Hand, action: Collect) -> None:
    found = await when_ready(lambda: _choose(hand, action), hand.tabs, _APPEARS_S)
    hand.frame, first = found["frame"], found["view"]
    hand.performed = True
    gathering, partial = Gathering(hand, action, first), None
    try:
        await gathering.run()
    except PartialError as error:
        partial = str(error)
    columns, rows = await asyncio.to_thread(tabulate, gathering.rows, gathering.slots)
    source = Collect(
        text=_title(first), headings=_names(first), pages=action.pages, limit=action.limit
    )
    listing = Listing(
        columns=columns,
        rows=rows,
        source=source,
        partial=partial,
        capped=gathering.capped,
        goes_on=not action.pages and bool(gathering.view.ways),
    )
    block, scrubbed = hand.files.block, hand.secrets.scrub_message(listing).model_dump()
    packed = await pack(hand.platform.store, block.org_id, block.run_id, scrubbed)
    hand.value = {"source": scrubbed["source"], "listing": packed}
    ending = f"PARTIAL: {partial}" if partial else "as asked" if listing.capped else "all there are"
    hand.tabs.notes.append(f"Gathered {len(rows)} items, {ending}.")


async def _choose(hand: Hand, action: Collect) -> dict[str, object]:
    """Live, the likeliest list. On replay, the only one that is like the learned one."""
    found: list[tuple[Frame, View]] = []
    options = {"most": _CANDIDATES} if action.headings else {"text": action.text}
    for seen in await visible_frames(hand.page):
        with suppress(runtime.FrameGoneError):
            found += [(seen.frame, view) for view in await views(seen.frame, **options)]
    if action.headings:
        found = [(frame, view) for frame, view in found if _is_like(view, action)]
        if len(found) > 1:
            exact = [each for each in found if sorted(_names(each[1])) == sorted(action.headings)]
            if len(found := exact) != 1:
                raise ActionError("several lists on the page look alike")
    if not found:
        wanted = ", ".join(f'"{name}"' for name in action.headings or [action.text] if name)
        problem = f"no list on the page has {wanted}" if wanted else "the page has no list"
        return {"problem": problem, "passing": bool(action.headings)}
    frame, view = max(found, key=lambda each: each[1].score)
    return {"frame": frame, "view": view}


def _is_like(view: View, action: Collect) -> bool:
    names = {name.casefold() for name in _names(view, every=True)}
    has_all = all(heading.casefold() in names for heading in action.headings)
    return has_all and _title(view).casefold() == action.text.casefold()


def _names(view: View, every: bool = False) -> list[str]:
    """Of its columns; unless `every`, only of those that each item has, and will have tomorrow."""
    columns, rows = tabulate(view.rows[:_PROBED], view.slots)
    headed = {slot.heading for name, slot in view.slots.items() if name.isdigit()}
    return [
        column.name
        for place, column in enumerate(columns)
        if every or column.name in headed or (not any(headed) and all(row[place] for row in rows))
    ]


def _title(view: View) -> str:
    """Without its counts and dates."""
    return " ".join(re.sub(r"\S*\d\S*", " ", view.title).split())
