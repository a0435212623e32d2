"""A CAPTCHA gets no input from Gofer, however an action names its place."""

import re

from gofer_browser import frames, runtime
from gofer_browser.actions.hand import ActionError, Hand
from gofer_browser.frames import SeenFrame
from gofer_common.contracts.actions import AnyAction, BlockAction, Point, Press, Type

_FRAME = re.compile(r"captcha|turnstile|(security|verification) challenge", re.I)
_LEAVING_KEYS = ("tab", "shift+tab", "escape", "esc")


async def spare(hand: Hand, action: AnyAction | BlockAction, seen: SeenFrame | None) -> None:
    """`seen` is the frame of the element that it names, if it names one."""
    if action.only_looks or (isinstance(action, Press) and action.keys.lower() in _LEAVING_KEYS):
        return
    if seen:
        _refuse_if(hand.aimed.get("challenge") or _is_challenge(seen))
    elif isinstance(action, Press | Type):
        await spare_at(hand, None)


async def spare_at(hand: Hand, point: Point | None) -> None:
    """With no point, at the focus."""
    seen = await frames.reach(hand.page, point)
    _refuse_if(_is_challenge(seen) or await runtime.call(seen.frame, "reachesChallenge"))


def _is_challenge(seen: SeenFrame) -> bool:
    address = re.split("[?#]", seen.frame.url)[0]
    return bool(seen.path and _FRAME.search(" ".join([address, *seen.path])))


def _refuse_if(is_challenge: bool) -> None:
    if is_challenge:
        raise ActionError("Gofer doesn't solve CAPTCHAs; use ask", "refused")
