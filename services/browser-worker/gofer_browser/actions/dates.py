"""Setting a date, however the page takes it. The order of day and month is never guessed."""

import re
from datetime import date
from typing import Any

from gofer_browser import runtime
from gofer_browser.actions import dropdown, typing
from gofer_browser.actions.hand import ActionError, Hand
from gofer_common.contracts.actions import SetDate
from gofer_common.page_text.date_layouts import layout_in

_MOST_TURNS = 1200


async def set_date(hand: Hand, action: SetDate) -> None:
    try:
        day = date.fromisoformat(action.date)
    except ValueError:
        raise ActionError(f'"{action.date}" is no date of the form YYYY-MM-DD') from None
    if hand.aimed["submits"]:
        raise ActionError("it submits the form; give the date's field instead")
    field = await hand.ask("dateField")
    if field["native"]:
        await typing.enter(hand, day.isoformat())
    elif field["inParts"]:
        await _set_parts(hand, day)
    else:
        await hand.ask("beginPopup")
        if not (await _type(hand, day, field) or await _pick(hand, day)):
            await _type_once_focused(hand, day)


async def _set_parts(hand: Hand, day: date) -> None:
    wanted = {"year": day.year, "month": day.month, "day": day.day}  # the days follow the month
    for part, number in wanted.items():
        await _set_part(hand, part, number)
    shown = await hand.ask("partValues")
    if shown not in (wanted, wanted | {"year": day.year % 100}):
        raise ActionError("its parts show " + ", ".join(f"{p} {n}" for p, n in shown.items()))


async def _set_part(hand: Hand, part: str, number: int) -> None:
    field = await hand.ask("aimAtPart", part, number)
    hand.performed = True
    if field["role"] == "select":
        await hand.ask("selectNative", [field["text"]])
    elif field["role"] == "combobox":
        await hand.ask("beginPopup")
        await dropdown.open_list(hand)
        await dropdown.choose(hand, await runtime.call(hand.frame, "partOption", part, number))
    else:
        await (hand.click() if field["segment"] else hand.ask("focusForTyping"))
        await hand.page.keyboard.type(field["text"])
    await hand.tabs.settle(hand.frame)


async def _type(hand: Hand, day: date, field: dict[str, Any]) -> bool:
    layout = layout_in(field["hints"]) if field["typable"] else None
    if not layout:
        return False
    text = day.strftime(layout)
    await typing.enter(hand, text)
    await hand.page.keyboard.press("Tab")  # pickers parse the text, and close, on leaving
    await hand.tabs.settle(hand.frame)
    shown = await hand.ask("shownDate")
    reworded = shown["month"] and _says(shown, day)
    if not (shown["gone"] or reworded or _numbers(shown["text"]) == _numbers(text)):
        raise ActionError(f'the field changed "{text}" to "{shown["text"]}"')
    return True


async def _type_once_focused(hand: Hand, day: date) -> None:
    """A mask shows its layout only now."""
    await hand.ask("aimAtOpener")
    if not await _type(hand, day, await hand.ask("dateField")):
        raise ActionError(
            "it opens no calendar, and doesn't show whether the day or the month comes first; "
            "use fill only if the page or the task gives the format"
        )


async def _pick(hand: Hand, day: date) -> bool:
    """False if no calendar opens."""
    if not hand.aimed["expanded"]:
        await hand.click()
        await hand.tabs.settle(hand.frame)
    seen: set[int] = set()
    may_jump = True
    for _ in range(_MOST_TURNS):
        step = await hand.ask("aimInCalendar", day.year, day.month, day.day, may_jump)
        if step["next"] == "none":
            if not seen:
                return False
            break
        if step["next"] == "pick":
            await hand.click()
            await _check_picked(hand, day)
            return True
        if step["at"] in seen:
            if not may_jump:
                break
            may_jump, seen = False, set()
            continue
        seen.add(step["at"])
        if step["next"] == "jump":
            await _set_part(hand, step["part"], step["number"])
        else:
            await hand.click()
            await runtime.call(hand.frame, "quiet")
    raise ActionError("the calendar doesn't go to that month")


async def _check_picked(hand: Hand, day: date) -> None:
    await hand.tabs.settle(hand.frame)
    shown = await hand.ask("shownDate")
    if not (shown["gone"] or _says(shown, day)):
        raise ActionError(f'the day was clicked, but the field shows "{shown["text"]}"')


def _says(shown: dict[str, Any], day: date) -> bool:
    """In any order, since the calendar has already told the day from the month."""
    numbers = _numbers(shown["text"])[: 2 if shown["month"] else 3]
    numbers += [shown["month"]] if shown["month"] else []
    years: list[list[int]] = [[day.year], [day.year % 100], []]
    return any(sorted(numbers) == sorted([day.day, day.month, *year]) for year in years)


def _numbers(text: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", text)]
