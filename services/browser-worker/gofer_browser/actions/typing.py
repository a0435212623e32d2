"""Filling fields and pressing keys."""

import re
from decimal import Decimal

from playwright.async_api import ElementHandle
from playwright.async_api import Error as PlaywrightError

from gofer_browser import runtime
from gofer_browser.actions import slider
from gofer_browser.actions.hand import ActionError, Hand
from gofer_browser.frames import frame_origin
from gofer_common.contracts.actions import Fill, Press, Type
from gofer_common.placeholders import PLACEHOLDER

_KEY_ALIASES = {"ctrl": "Control", "cmd": "Meta", "esc": "Escape", "return": "Enter"}
_MAX_KEY_BY_KEY = 200
_PHONE_DIGITS = 7


async def fill(hand: Hand, action: Fill) -> bool:
    if hand.aimed["element"].startswith("slider ") and not hand.aimed["native"]:
        await slider.slide(hand, action.text)
        return False
    return await enter(hand, action.text)


async def enter(hand: Hand, text: str) -> bool:
    field = await hand.ask("focusForTyping", text)
    await hand.secrets.before_entry(hand.aimed["concealed"] and not PLACEHOLDER.search(text))
    if field["split"] or PLACEHOLDER.search(text):
        # Held first: a handle dies with its document, so the origin can't change after the check.
        element = await runtime.handle(hand.frame, "aimedElement")
        text, secret = await hand.secrets.resolve(text, frame_origin(hand.frame))
        if secret:
            await _fill_secret(hand, element, text)
            return False
        if field["split"] and await _type_in_page(hand, element, text, "split"):
            return False

    hand.performed = True
    keyboard = hand.page.keyboard
    if field["whole"]:
        await hand.ask("setWhole", text)
    elif not text:
        await keyboard.press("Delete")
    elif field["hearsKeys"] and re.search(r"(?<!\s)[ -~]\Z", text):
        # The last character is a real key, for suggestions and validation that listen for keys.
        # Not after a space: an editor tidies a trailing one, and moves the caret.
        if text[:-1]:
            await keyboard.insert_text(text[:-1])
        await keyboard.type(text[-1])
    else:
        await keyboard.insert_text(text)

    state = await hand.read_back()
    # Masks reject pasted text. A line break, as a key, could submit the form.
    retry = not field["whole"] and len(text) <= _MAX_KEY_BY_KEY and text.isprintable()
    if state and not _holds(state["value"], text) and retry:
        await hand.ask("focusForTyping")
        await keyboard.press("Delete")
        await keyboard.type(text)
        state = await hand.read_back()
    if state and state["value"] != text and not hand.aimed["concealed"]:
        hand.tabs.notes.append(f'The field shows "{state["value"][:200]}".')
    if state and not _holds(state["value"], text):
        raise ActionError("the field didn't keep the text")
    return hand.saw_rest()


async def _fill_secret(hand: Hand, element: ElementHandle, text: str) -> None:
    hand.secrets.watch(hand.page.context)
    sent = hand.tabs.traffic.sent
    for way in ("secret", "keys"):
        if await _type_in_page(hand, element, text, way):
            return
        state = await hand.read_back()
        # A mask may add separators, but no character may be lost.
        if not state or text in (state["value"], re.sub(r"[\s./-]", "", state["value"])):
            return
        if hand.tabs.traffic.sent > sent and not state["value"]:
            return  # it submitted by itself, and the page has emptied it
        if not text.isprintable() or len(text) > _MAX_KEY_BY_KEY:
            break
    raise ActionError("the field didn't take the secret")


async def _type_in_page(hand: Hand, element: ElementHandle, text: str, way: str) -> bool:
    """Whether it went into several boxes, each of which was read back."""
    hand.performed = True
    typed = await element.evaluate("(el, args) => __gofer.typeInPage(el, ...args)", [text, way])
    if problem := typed.get("problem"):
        raise ActionError(problem)
    return "split" in typed


def _holds(value: str, text: str) -> bool:
    """A mask may add or drop separators, but 12.50 must not become 1250."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):  # nor 2012-04-03 become 20/12/0403
        return re.findall(r"\d+", value) == text.split("-")
    if _same_amount(value, text) or _same_phone(value, text):
        return True
    if re.match(r"\+\d.*_", value) and "_" not in text:
        return False  # the mask took the first digit for its own prefix, and lacks the last
    if re.fullmatch(r"-?\d+[.,]\d{1,2}|-\d+", text):
        return text.lstrip("-").replace(",", ".")[-3:] in value.replace(",", ".") and (
            re.sub(r"[^-\d]", "", value) == re.sub(r"[^-\d]", "", text)
        )
    kept, meant = (re.sub(r"[\W_]", "", each).casefold() for each in (value, text))
    return kept == meant and bool(value.strip()) == bool(text.strip())


def _same_amount(value: str, text: str) -> bool:
    """1234.5 is "$1,234.50"."""
    shown = re.fullmatch(r"[^\w-]*(-?[\d,]+\.\d\d?)\W*", value)
    typed = re.fullmatch(r"-?\d+(\.\d+)?", text)
    return bool(shown and typed and Decimal(shown[1].replace(",", "")) == Decimal(text))


def _same_phone(value: str, text: str) -> bool:
    """The field may add its own country code, or show the given one apart."""
    kept, meant = (re.sub(r"\D", "", each) for each in (value, text))
    if code := re.match(r"\+(\d{1,3})\D", value):
        return not text.startswith("+") and kept == code[1] + meant
    national = kept.removeprefix("0")
    given = text.startswith("+") and not value.startswith("+") and len(national) >= _PHONE_DIGITS
    return given and bool(re.fullmatch(rf"\d{{1,3}}{national}", meant))


async def press(hand: Hand, action: Press) -> None:
    if hand.aimed:
        await hand.ask("focus")
    keys = [_KEY_ALIASES.get(key.lower(), key) for key in action.keys.split("+")]
    hand.performed = True
    try:
        await hand.page.keyboard.press(
            "+".join(key[:1].upper() + key[1:] if len(key) > 1 else key for key in keys)
        )
    except PlaywrightError as error:
        if "Unknown key" in error.message:
            raise ActionError(f'there is no key "{action.keys}"; use fill to type text') from None
        raise


async def type_at_focus(hand: Hand, action: Type) -> None:
    if PLACEHOLDER.search(action.text) or hand.aimed.get("concealed"):
        raise ActionError("a secret is typed with fill")
    if not action.text.isprintable():  # as a key, a line break could submit a form
        raise ActionError("type takes one line; use press for Enter or Tab")
    if action.ref:
        await hand.ask("focus")
    hand.performed = True
    await hand.page.keyboard.type(action.text)
