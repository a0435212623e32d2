"""Choosing an option, in a native or a custom dropdown."""

import re

from gofer_browser import runtime
from gofer_browser.actions.hand import ActionError, Hand
from gofer_browser.frames import frame_origin
from gofer_common.contracts.actions import Select
from gofer_common.placeholders import MASKED, PLACEHOLDER

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


async def select(hand: Hand, action: Select) -> None:
    wanted = [action.option] if isinstance(action.option, str) else action.option
    native = hand.aimed["element"].startswith("select ")
    if len(wanted) == 1 and (named := PLACEHOLDER.search(wanted[0])):
        wanted = [await _option_for(hand, wanted[0], named[2], native)]
    if native:
        chosen = await hand.ask("selectNative", wanted)
        hand.performed = True
        state = await hand.read_back()
        if state and state["value"] != chosen["value"]:
            raise ActionError(f'the page changed the choice to "{state["value"]}"')
    elif len(wanted) == 1:
        await _choose_custom(hand, wanted[0])
    else:
        raise ActionError("select one option at a time in this dropdown")


async def _option_for(hand: Hand, text: str, field: str, native: bool) -> str:
    """The option that a placeholder stands for. The month 03 may be 3, Mar or "03 - March"."""
    if field in MASKED:
        raise ActionError("a secret is typed with fill, not selected")
    value, _ = await hand.secrets.resolve(text, frame_origin(hand.frame))
    if not (field.startswith("card_exp_") and value.isdigit()):
        return value
    if not (native or hand.aimed["expanded"]) and hand.aimed["opens"]:
        await hand.click()
        await hand.tabs.settle(hand.frame)
        hand.aimed["expanded"] = True
    if field == "card_exp_month":
        spelled = rf"(?<!\d)0?{int(value)}(?!\d)|\b{_MONTHS[int(value) - 1]}"
    else:
        spelled = rf"(?<!\d)(20)?{value[-2:]}(?!\d)"
    labels: list[str] = await runtime.call(hand.frame, "optionLabels")
    return next((label for label in labels if re.search(spelled, label, re.I)), value)


async def _choose_custom(hand: Hand, wanted: str) -> None:
    if not hand.aimed["opens"]:
        raise ActionError("it is no dropdown; click it, then click the option")
    if not hand.aimed["expanded"]:
        await hand.click()
        await hand.tabs.settle(hand.frame)
    if (await runtime.call(hand.frame, "aimAtOption", wanted)).get("problem"):
        # A searchable dropdown lists an option only once it is typed.
        if await runtime.call(hand.frame, "focusIsTypable"):
            await hand.page.keyboard.press("ControlOrMeta+a")
            await hand.page.keyboard.type(" ".join(wanted.split()))
            await hand.tabs.settle(hand.frame)
        await hand.ask("aimAtOption", wanted)
    await hand.click()
