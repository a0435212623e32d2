"""How each action of `gofer_common.contracts.actions` is performed."""

from collections.abc import Awaitable, Callable
from typing import Any

from gofer_browser.actions import (
    collect,
    dates,
    dragging,
    dropdown,
    locate,
    mouse,
    navigation,
    page_call,
    pointer,
    transfer,
    typing,
)
from gofer_browser.actions.hand import Hand

# One that returns True has seen the page come to rest already.
PERFORMERS: dict[str, Callable[[Hand, Any], Awaitable[bool | None]]] = {
    "back": navigation.back,
    "check": pointer.check,
    "click": pointer.click,
    "click_at": mouse.click_at,
    "collect": collect.collect,
    "date": dates.set_date,
    "download": transfer.download,
    "drag": dragging.drag,
    "fill": typing.fill,
    "goto": navigation.goto,
    "hover": pointer.hover,
    "hover_at": mouse.hover_at,
    "locate": locate.locate,
    "page": page_call.page_call,
    "press": typing.press,
    "print": transfer.print_page,
    "scroll": pointer.scroll,
    "select": dropdown.select,
    "tab": navigation.tab,
    "type": typing.type_at_focus,
    "upload": transfer.upload,
    "wait": navigation.wait,
    "wheel": mouse.wheel,
}
