"""Choosing an option, in a native or a custom dropdown."""

from gofer_browser import runtime
from gofer_browser.actions.hand import ActionError, Hand
from gofer_common.contracts.actions import Select


async def select(hand: Hand, action: Select) -> None:
    wanted = [action.option] if isinstance(action.option, str) else action.option
    if hand.aimed["element"].startswith("select "):
        chosen = await hand.ask("selectNative", wanted)
        hand.performed = True
        state = await hand.read_back()
        if state and state["value"] != chosen["value"]:
            raise ActionError(f'the page changed the choice to "{state["value"]}"')
    elif len(wanted) == 1:
        await _choose_custom(hand, wanted[0])
    else:
        raise ActionError("select one option at a time in this dropdown")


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
