"""Moving a custom slider to a value: by its handle as near as pixels allow, then by keys."""

import math

from gofer_browser.actions import mouse
from gofer_browser.actions.hand import ActionError, Hand

_PROBE_PX = 16
_MOST_MOVES = 12
_MOST_KEYS = 200


async def slide(hand: Hand, text: str) -> None:
    try:
        wanted = float(text)
    except ValueError:
        raise ActionError("it takes a plain number") from None
    slider = await hand.ask("sliderState")
    if not slider["min"] <= wanted <= slider["max"]:
        raise ActionError(f"it goes from {slider['min']:g} to {slider['max']:g}")
    if not math.isclose(slider["now"], wanted):
        await _drag(hand, wanted, slider["now"], slider["vertical"])
    now = await _nudge(hand, wanted)
    if not math.isclose(now, wanted):
        raise ActionError(f"it doesn't stop at {wanted:g}, and is now at {now:g}")


async def _value(hand: Hand) -> float:
    return float((await hand.ask("sliderState"))["now"])


async def _drag(hand: Hand, wanted: float, start: float, vertical: bool) -> None:
    """Each move tells how many pixels a unit is, and so where the next one should end."""
    pointer = hand.page.mouse
    x, y = await mouse.grip(hand)
    hand.performed = True
    await pointer.move(x, y)
    await pointer.down()
    try:
        offset = math.copysign(_PROBE_PX, wanted - start)
        tried: set[int] = set()
        while round(offset) not in tried and len(tried) < _MOST_MOVES:
            tried.add(round(offset))
            await pointer.move(*((x, y - offset) if vertical else (x + offset, y)))
            now = await _value(hand)
            if math.isclose(now, wanted):
                return
            offset *= 2 if now == start else (wanted - start) / (now - start)
    finally:
        await pointer.up()


async def _nudge(hand: Hand, wanted: float) -> float:
    await hand.ask("focus")
    now = await _value(hand)
    below = now < wanted
    for _ in range(_MOST_KEYS):
        if math.isclose(now, wanted) or (now < wanted) != below:
            break
        await hand.page.keyboard.press("ArrowUp" if below else "ArrowDown")
        before, now = now, await _value(hand)
        if now == before:
            await hand.page.keyboard.press("ArrowRight" if below else "ArrowLeft")
            if (now := await _value(hand)) == before:
                break
    return now
