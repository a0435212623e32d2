"""Pointing by coordinates, dragging, and the wheel."""

import math
import re
from itertools import pairwise

from gofer_browser import runtime
from gofer_browser.actions.hand import ActionError, Hand
from gofer_common.contracts.actions import ClickAt, Drag, HoverAt, Point, Pointing, Wheel

_STRIDE_PX = 12
_MOST_STEPS = 8
_DRAG_STARTS_PX = 6


async def click_at(hand: Hand, action: ClickAt) -> None:
    x, y = await _spot(hand, action)
    hand.performed = True
    await hand.page.mouse.click(
        x, y, click_count=1 + action.double, button="right" if action.right else "left"
    )


async def hover_at(hand: Hand, action: HoverAt | Wheel) -> None:
    x, y = await _spot(hand, action)
    hand.performed = True
    await hand.page.mouse.move(x, y)


async def wheel(hand: Hand, action: Wheel) -> None:
    await hover_at(hand, action)
    await hand.page.mouse.wheel(action.dx, action.dy)
    await runtime.call(hand.frame, "painted")


async def drag(hand: Hand, action: Drag) -> None:
    if not (action.path or hand.aimed):
        raise ActionError('drag needs a "ref", or a "path"')
    if action.path:
        left, top = await _corner(hand) if action.ref else (0, 0)
        await stroke(hand, [_on_screen(hand, (left + x, top + y)) for x, y in action.path])
    elif action.by:
        x, y = await grip(hand)
        await stroke(hand, [(x, y), _on_screen(hand, (x + action.by[0], y + action.by[1]))])
    else:
        await hand.ask("chooseDestination", _number_of(action), action.to)
        await _carry(hand)


async def stroke(hand: Hand, points: list[Point]) -> None:
    mouse = hand.page.mouse
    hand.performed = True
    await mouse.move(*points[0])
    await mouse.down()
    try:
        for start, end in pairwise(points):
            await _glide(hand, start, end)
        await _rest(hand, points[-1])
    finally:
        await mouse.up()


async def grip(hand: Hand) -> Point:
    """A point of the aimed-at element that nothing covers."""
    point = await hand.ask("point")
    await hand.ask("endClick")
    left, top = await frame_corner(hand)
    return left + point["x"], top + point["y"]


async def frame_corner(hand: Hand) -> Point:
    if hand.frame.parent_frame is None:
        return 0, 0
    inside = await hand.ask("aimedBox")
    outside = await (await runtime.handle(hand.frame, "aimedElement")).bounding_box()
    if outside is None:
        raise ActionError("it isn't visible")
    return outside["x"] - inside["x"], outside["y"] - inside["y"]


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
        for _ in range(3):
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


async def _corner(hand: Hand) -> Point:
    box = await hand.ask("aimedBox")
    left, top = await frame_corner(hand)
    return left + box["x"], top + box["y"]


async def _spot(hand: Hand, action: Pointing) -> Point:
    if action.x is None or action.y is None:
        return await grip(hand)
    left, top = await _corner(hand) if action.ref else (0, 0)
    return _on_screen(hand, (left + action.x, top + action.y))


def _on_screen(hand: Hand, point: Point) -> Point:
    size = hand.page.viewport_size
    if size and not (0 <= point[0] < size["width"] and 0 <= point[1] < size["height"]):
        raise ActionError(
            f"{point[0]:.0f},{point[1]:.0f} is outside the {size['width']}x{size['height']} screen"
        )
    return point


def _number_of(action: Drag) -> int | None:
    if action.to_ref is None:
        return None
    source, goal = (
        re.fullmatch(r"\[?([a-z]?)(\d+)]?", r or "") for r in (action.ref, action.to_ref)
    )
    if not (source and goal and source[1] == goal[1]):
        raise ActionError("to_ref must be a ref in the same frame")
    return int(goal[2])
