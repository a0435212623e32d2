"""A Code block's Playwright call, made only if every link of it is on the list."""

import re
from typing import Any

from playwright.async_api import Locator, Page
from pydantic_core import to_jsonable_python

from gofer_browser.actions import navigation, transfer, typing
from gofer_browser.actions.hand import ActionError, Hand
from gofer_common.contracts import page_calls
from gofer_common.contracts.actions import Call, Fill, Goto, PageCall
from gofer_common.placeholders import PLACEHOLDER

_TYPES_TEXT = ("fill", "type", "press_sequentially")
_RETURNS_A_HANDLE = ("go_back", "go_forward", "reload", "wait_for_selector", "wait_for_function")


async def page_call(hand: Hand, action: PageCall) -> None:
    *path, call = action.chain
    if call.name not in page_calls.CALLS:
        raise ActionError(f"a Code block's page has no {call.name!r}")
    hand.tabs.confirm = True  # the author wrote this click, and can't answer its dialog
    try:
        subject = _follow(hand.page, path)
        args, kwargs = _decode(hand.page, call.args or []), _decode(hand.page, call.keywords)
        if call.name == "url":
            hand.value = hand.page.url
        elif call.name == "goto":
            await navigation.goto(hand, Goto(url=args[0] if args else kwargs["url"]))
            hand.performed = False  # what a page sends as it loads is not the code's doing
        elif call.name in _TYPES_TEXT and PLACEHOLDER.search(str([args, kwargs])):
            await _type_secret(hand, subject, [*args, *kwargs.values()])
        elif call.name == "set_input_files":
            await _upload(hand, subject, [*args, *kwargs.values()])
        else:
            hand.performed = call.name not in page_calls.READS
            value = await getattr(subject, call.name)(*args, **kwargs)
            if call.name not in _RETURNS_A_HANDLE:
                hand.value = to_jsonable_python(value, inf_nan_mode="null", fallback=str)
    except (AttributeError, LookupError, TypeError, ValueError, re.error) as error:
        raise ActionError(f"{call.name} can't be called so: {str(error)[:300]}") from None


def _follow(page: Page, chain: list[Call]) -> Any:
    subject: Any = page
    for link in chain:
        if link.name in page_calls.PROPERTIES:
            subject = getattr(subject, link.name)
        elif link.name in page_calls.FINDERS:
            find = getattr(subject, link.name)
            subject = find(*_decode(page, link.args or []), **_decode(page, link.keywords))
        else:
            raise ActionError(f"a Code block's page has no {link.name!r}")
    return subject


def _decode(page: Page, value: Any) -> Any:
    match value:
        case {"$chain": list(chain)}:
            return _follow(page, [Call.model_validate(link) for link in chain])
        case {"$regex": str(pattern), "flags": int(flags)}:
            return re.compile(pattern, flags & (re.I | re.M | re.S))
        case dict():
            return {key: _decode(page, item) for key, item in value.items()}
        case list():
            return [_decode(page, item) for item in value]
    return value


def _locator(subject: Any, args: list[Any]) -> tuple[Locator, Any]:
    """For both `page.fill(selector, text)` and `locator.fill(text)`."""
    if isinstance(subject, Page):
        return subject.locator(args[0]).first, args[1]
    if isinstance(subject, Locator):
        return subject, args[0]
    raise ActionError("a credential goes into a field by `fill`, so that its origin is known")


async def _type_secret(hand: Hand, subject: Any, args: list[Any]) -> None:
    locator, text = _locator(subject, args)
    element = await locator.element_handle()
    hand.frame = await element.owner_frame() or hand.frame
    hand.aimed = await element.evaluate("el => __gofer.aimAtElement(el)")
    await typing.fill(hand, Fill(text=text))


async def _upload(hand: Hand, subject: Any, args: list[Any]) -> None:
    locator, names = _locator(subject, args)
    paths = await transfer.stage(hand, [names] if isinstance(names, str) else names)
    hand.performed = True
    await locator.set_input_files(paths)
