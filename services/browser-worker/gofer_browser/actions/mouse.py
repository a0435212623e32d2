"""Pointing by coordinates and the wheel."""

from gofer_browser import challenges, runtime
from gofer_browser.actions.hand import ActionError, Hand
from gofer_common.contracts.actions import ClickAt, HoverAt, Point, Pointing, Wheel


async def click_at(hand: Hand, action: ClickAt) -> None:
    x, y = await _spot(hand, action)
    await challenges.spare_at(hand, (x, y))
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


async def corner(hand: Hand) -> Point:
    box = await hand.ask("aimedBox")
    left, top = await frame_corner(hand)
    return left + box["x"], top + box["y"]


async def _spot(hand: Hand, action: Pointing) -> Point:
    if action.x is None or action.y is None:
        return await grip(hand)
    left, top = await corner(hand) if action.ref else (0, 0)
    return on_screen(hand, (left + action.x, top + action.y))


def on_screen(hand: Hand, point: Point) -> Point:
    size = hand.page.viewport_size
    if size and not (0 <= point[0] < size["width"] and 0 <= point[1] < size["height"]):
        raise ActionError(
            f"{point[0]:.0f},{point[1]:.0f} is outside the {size['width']}x{size['height']} screen"
        )
    return point
