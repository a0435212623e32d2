"""How each action of `gofer_common.contracts.actions` is performed."""

from collections.abc import Awaitable, Callable
from typing import Any

from gofer_browser.actions import dropdown, navigation, page_call, pointer, transfer, typing
from gofer_browser.actions.hand import Hand

PERFORMERS: dict[str, Callable[[Hand, Any], Awaitable[None]]] = {
    "back": navigation.back,
    "check": pointer.check,
    "click": pointer.click,
    "download": transfer.download,
    "fill": typing.fill,
    "goto": navigation.goto,
    "hover": pointer.hover,
    "page": page_call.page_call,
    "press": typing.press,
    "print": transfer.print_page,
    "scroll": pointer.scroll,
    "select": dropdown.select,
    "tab": navigation.tab,
    "upload": transfer.upload,
    "wait": navigation.wait,
}
