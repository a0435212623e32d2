"""Dragging, and reading back where the element has landed."""

import math
import re
from contextlib import suppress
from itertools import pairwise

from gofer_browser import challenges, runtime
from gofer_browser.actions.hand import ActionError, Hand
from gofer_browser.actions.mouse import corner, frame_corner, grip, on_screen
from gofer_common.contracts.actions import Drag, Point

_STRIDE_PX = 12
_MOST_STEPS = 8
_DRAG_STARTS_PX = 6
_CORRECTIONS = 4


async def drag(hand: Hand, action: Drag) -> None:
    if not (action.path or hand.aimed):
        raise ActionError('drag needs a "ref", or a "path"')
    if action.path:
        left, top = await corner(hand) if action.ref else (0, 0)
        await _stroke(hand, [on_screen(hand, (left + x, top + y)) for x, y in action.path])
    elif action.by:
        x, y = await grip(hand)
        before = await hand.ask("placeInList")
        await _stroke(hand, [(x, y), on_screen(hand, (x + action.by[0], y + action.by[1]))])
        with suppress(runtime.FrameGoneError):
            await hand.tabs.settle(hand.frame)
            if (now := await hand.ask("placeInList")) != before and now["place"]:
                hand.tabs.notes.append(f"It is now {now['place']}.")
    else:
        await hand.ask("chooseDestination", _number_of(action), action.to)
        sent = hand.tabs.traffic.sent
        await _carry(hand)
        with suppress(runtime.FrameGoneError):  # the drop has loaded another page
            await _read_back(hand, sent)


async def _read_back(hand: Hand, sent_before: int) -> None:
    tabs = hand.tabs
    await tabs.settle(hand.frame)
    if tabs.declined is not None:
        return
    landing = await hand.ask("landing")
    if not landing.get("missed"):
        return
    if landing["inList"] and landing["unchanged"] and tabs.traffic.sent == sent_before:
        raise ActionError("it is still in its old place, and the page is as it was")
    # A drag may also mark a range, or draw a link, and move nothing.
    effect = "the page is as it was" if landing["unchanged"] else "the page has changed: see how"
    tabs.notes.append(f"The element itself is not at the destination, and {effect}.")


async def _stroke(hand: Hand, points: list[Point]) -> None:
    mouse = hand.page.mouse
    await challenges.spare_at(hand, points[0])
    hand.performed = True
    await mouse.move(*points[0])
    await mouse.down()
    try:
        for start, end in pairwise(points):
            await _glide(hand, start, end)
        await _rest(hand, points[-1])
    finally:
        await mouse.up()


async def _carry(hand: Hand) -> None:
    """The destination is measured with the button down, as it may have to be scrolled to."""
    mouse = hand.page.mouse
    x, y = await grip(hand)
    left, top = await frame_corner(hand)
    hand.performed = True
    await mouse.move(x, y)
    await mouse.down()
    try:
        drop = await hand.ask("dropPoint")
        end = (left + drop["x"], top + drop["y"])
        await mouse.move(x, y + math.copysign(_DRAG_STARTS_PX, end[1] - y), steps=2)
        await runtime.call(hand.frame, "quiet")
        await _glide(hand, (x, y), end)
        await _rest(hand, end)
        for _ in range(_CORRECTIONS):
            if not (path := (await hand.ask("dropCorrection"))["path"]):
                break
            for across, down in path:
                await mouse.move(left + across, top + down, steps=3)
                await _rest(hand, (left + across, top + down))
    finally:
        await mouse.up()


async def _glide(hand: Hand, start: Point, end: Point) -> None:
    steps = min(_MOST_STEPS, math.ceil(math.dist(start, end) / _STRIDE_PX))
    await hand.page.mouse.move(*end, steps=max(1, steps))


async def _rest(hand: Hand, point: Point) -> None:
    """A native drop needs a second `dragover`, and a list ignores moves while it animates."""
    await runtime.call(hand.frame, "quiet")
    await hand.page.mouse.move(*point)
    for _ in range(2):  # some lists poll for what is under the pointer
        await runtime.call(hand.frame, "painted")


def _number_of(action: Drag) -> int | None:
    if action.to_ref is None:
        return None
    source, goal = (
        re.fullmatch(r"\[?([a-z]?)(\d+)]?", r or "") for r in (action.ref, action.to_ref)
    )
    if not (source and goal and source[1] == goal[1]):
        raise ActionError("to_ref must be a ref in the same frame")
    return int(goal[2])
