"""An element's XPath, for a script that goes on with it by itself."""

from gofer_browser import runtime
from gofer_browser.actions.hand import ActionError, Hand
from gofer_common.contracts.actions import Locate


async def locate(hand: Hand, _: Locate) -> None:
    if hand.frame.parent_frame is None:
        hand.value = await runtime.call(hand.frame, "aimedPath")
    if not hand.value:
        raise ActionError("it is in a frame or a shadow root, where no XPath reaches")
