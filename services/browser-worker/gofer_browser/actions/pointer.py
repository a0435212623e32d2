"""Clicking, hovering, toggling and scrolling."""

from gofer_browser import runtime
from gofer_browser.actions.hand import READY_S, ActionError, Hand
from gofer_common.contracts.actions import Check, Click, Hover, Scroll


async def click(hand: Hand, action: Click) -> None:
    hand.tabs.confirm = action.confirm
    await hand.click(2 if action.double else 1)


async def hover(hand: Hand, action: Hover) -> None:
    point = await hand.ask("point")
    surface = await runtime.handle(hand.frame, "aimedSurface")
    hand.performed = True
    await surface.hover(position=point["within"], timeout=READY_S * 1000)
    await hand.ask("endClick")


async def check(hand: Hand, action: Check) -> bool:
    if hand.aimed["toggle"] is None:
        raise ActionError("it is no checkbox, radio or switch; click it instead")
    if hand.aimed["toggle"] == action.on:
        return False
    await hand.click()
    state = await hand.read_back()
    if state and state["checked"] != action.on:
        await hand.tabs.settle(hand.frame)  # some toggles wait for the server
        state = await hand.read_back()
    if state and state["checked"] != action.on:
        raise ActionError(f"it is still {'unchecked' if action.on else 'checked'} after a click")
    return hand.saw_rest()


async def scroll(hand: Hand, action: Scroll) -> None:
    hand.performed = True
    if not (await hand.ask("scrollAround", action.to, bool(hand.aimed)))["moved"]:
        hand.tabs.notes.append("It scrolls no further.")
