"""Choosing an option, in a native or a custom dropdown."""

import re

from gofer_browser import runtime
from gofer_browser.actions.hand import ActionError, Hand
from gofer_browser.frames import frame_origin
from gofer_common.contracts.actions import Select
from gofer_common.placeholders import MASKED, PLACEHOLDER

_OFFER_CHARS = 1500
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


async def select(hand: Hand, action: Select) -> bool:
    wanted = [action.option] if isinstance(action.option, str) else action.option
    native = hand.aimed["element"].startswith("select ")
    if not (native or hand.aimed["opens"]):
        raise ActionError("it is no dropdown; click it, then click the option")
    if not native:
        await hand.ask("beginPopup")
    if len(wanted) == 1 and (named := PLACEHOLDER.search(wanted[0])):
        wanted = [await _option_for(hand, wanted[0], named[2], native)]
    if native:
        chosen = await hand.ask("selectNative", wanted)
        hand.performed = True
        state = await hand.read_back()
        if state and state["value"] != chosen["value"]:
            raise ActionError(f'the page changed the choice to "{state["value"]}"')
        return hand.saw_rest()
    try:
        await _choose_custom(hand, wanted, only_these=isinstance(action.option, list))
    except runtime.FrameGoneError:
        if hand.chosen < len(wanted):  # else the choice has loaded another page
            raise
    return False


async def _option_for(hand: Hand, text: str, field: str, native: bool) -> str:
    """The option that a placeholder stands for. The month 03 may be 3, Mar or "03 - March"."""
    if field in MASKED:
        raise ActionError("a secret is typed with fill, not selected")
    value, _ = await hand.secrets.resolve(text, frame_origin(hand.frame))
    if not (field.startswith("card_exp_") and value.isdigit()):
        return value
    if not native:
        await open_list(hand)
    if field == "card_exp_month":
        spelled = rf"(?<!\d)0?{int(value)}(?!\d)|\b{_MONTHS[int(value) - 1]}"
    else:
        spelled = rf"(?<!\d)(20)?{value[-2:]}(?!\d)"
    labels: list[str] = await runtime.call(hand.frame, "optionLabels")
    return next((label for label in labels if re.search(spelled, label, re.I)), value)


async def _choose_custom(hand: Hand, wanted: list[str], only_these: bool) -> None:
    before = await hand.ask("dropdownState")
    try:
        for text in wanted:
            # In a list of several, a second click would take it out again.
            if not _among(text, (await hand.ask("dropdownState"))["chips"]):
                await choose(hand, text)
        for chip in before["chips"] if only_these else []:
            if not _among(chip, wanted):
                await _remove(hand, chip)
    finally:
        await _close(hand)
    after = await hand.ask("dropdownState")
    shown = [*after["chips"], after["text"]]
    missing = [text for text in wanted if not _among(text, shown)]
    if after["gone"] or not (missing or len(after["chips"]) > len(wanted)):
        return
    shows = ", ".join(filter(None, shown))[:300]
    # It may shorten the choice, or show it elsewhere; but something must have changed.
    unchanged = all(before[key] == after[key] for key in ("chips", "text", "around"))
    another = any(_among(text, hand.offered) and not _among(text, wanted) for text in shown)
    if missing and (unchanged or another or len(missing) < len(wanted)):
        raise ActionError(f'it did not keep "{missing[0]}", and shows "{shows}"')
    if shows:
        hand.tabs.notes.append(f'It shows "{shows}".')


async def open_list(hand: Hand) -> None:
    await hand.ask("aimAtOpener")
    if not (await hand.ask("dropdownState"))["open"]:
        await hand.click()
        await hand.tabs.settle(hand.frame)


async def choose(hand: Hand, wanted: str) -> None:
    await open_list(hand)
    state = await hand.ask("dropdownState")
    found = await _look(hand, "aimAtOption", wanted)
    if not found and state["searches"]:
        found = await _search(hand, wanted, state["text"])
    elif not found:
        found = await _look_later(hand, wanted) or await _look(hand, "scrollToOption", wanted)
    if not found:
        labels = [*dict.fromkeys(filter(None, hand.offered))]
        alike = [label for label in labels if wanted.casefold() in label.casefold()]
        offer = "; ".join(alike or labels)[:_OFFER_CHARS] or "nothing"
        raise ActionError(f'it has no option "{wanted}". It offers: {offer}')
    await hand.click()
    hand.chosen += 1
    await hand.tabs.settle(hand.frame)


async def _look(hand: Hand, way: str, wanted: str) -> bool:
    seen = await hand.ask(way, wanted)
    hand.offered += seen["labels"]
    return bool(seen["found"])


async def _look_later(hand: Hand, wanted: str) -> bool:
    """Once the requests and timers that typing has started are over."""
    await hand.tabs.settle(hand.frame)
    if await _look(hand, "aimAtOption", wanted):
        return True
    while await runtime.call(hand.frame, "slowTimerPending"):
        await hand.tabs.settle(hand.frame)
    return await _look(hand, "aimAtOption", wanted)


async def _search(hand: Hand, wanted: str, held: str) -> bool:
    """A site may not find "Oslo, Norway (OSL)" by all of that, but by a piece."""
    whole = " ".join(wanted.split())
    pieces = [piece.strip() for piece in re.split(r"[,()]| [-\u2013] ", whole)]
    for query in dict.fromkeys(filter(None, [whole, *pieces[:3], whole[:3]])):
        await _retype(hand, query)
        if await _look_later(hand, wanted):
            return True
    await _retype(hand, held)
    return False


async def _retype(hand: Hand, text: str) -> None:
    keyboard = hand.page.keyboard
    await hand.ask("selectFocusedText")
    if text[:-1]:
        await keyboard.insert_text(text[:-1])
    # The last one is a real key, for lists that listen for keys.
    await (keyboard.type(text[-1]) if text else keyboard.press("Delete"))


async def _remove(hand: Hand, chip: str) -> None:
    await _close(hand)
    remover = await hand.ask("aimAtRemover", chip)
    if remover["found"]:
        await hand.click()
        if remover.get("byKey"):
            await hand.page.keyboard.press("Backspace")
        await hand.tabs.settle(hand.frame)
        if chip in (await hand.ask("dropdownState"))["chips"]:
            raise ActionError(f'"{chip}" is still chosen too')


async def _close(hand: Hand) -> None:
    if (await hand.ask("dropdownState"))["open"]:
        await hand.page.keyboard.press("Escape")
        await hand.tabs.settle(hand.frame)


def _among(text: str, texts: list[str]) -> bool:
    return " ".join(text.casefold().split()) in map(str.casefold, texts)
