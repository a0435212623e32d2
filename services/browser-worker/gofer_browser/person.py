"""What a person can do in a live view. All of it reaches the page through `perform`."""

from typing import Annotated, Literal

from pydantic import Base64Bytes, BaseModel, Field, TypeAdapter

from gofer_browser.seat import Seat
from gofer_browser.tabs import NAVIGATION_S
from gofer_common.egress import check_url
from gofer_common.errors import InvalidError

_MAX_FILES_BYTES = 30_000_000
_MENU_KEYS = (" ", "Space", "Enter", "Escape", "Tab", "F4", "ArrowDown", "ArrowUp")
_Pixels = Annotated[float, Field(ge=-100_000, le=100_000)]
_Text = Annotated[str, Field(max_length=100_000)]


class _Input(BaseModel, extra="forbid", hide_input_in_errors=True):
    pass


class Control(_Input):
    type: Literal["take_over", "hand_back"]


class Mouse(_Input):
    type: Literal["mouse"]
    action: Literal["move", "down", "up", "click"]
    x: _Pixels
    y: _Pixels
    button: Literal["left", "middle", "right"] = "left"
    clicks: int = Field(1, ge=1, le=3)


class Wheel(_Input):
    type: Literal["wheel"]
    x: _Pixels
    y: _Pixels
    dx: _Pixels = 0
    dy: _Pixels = 0


class Key(_Input):
    type: Literal["key"]
    action: Literal["down", "up", "press"] = "press"
    key: str = Field(min_length=1, max_length=50, repr=False)


class Paste(_Input):
    type: Literal["paste"]
    text: _Text = Field(repr=False)


class Navigate(_Input):
    type: Literal["navigate"]
    url: _Text


class History(_Input):
    type: Literal["back", "forward", "reload"]


class Tab(_Input):
    type: Literal["tab"]
    number: int = Field(ge=1)


class Answer(_Input):
    type: Literal["dialog"]
    accept: bool
    text: _Text = Field("", repr=False)


class Choose(_Input):
    type: Literal["choose"]
    index: int


class File(_Input):
    name: str = Field(min_length=1, max_length=1000)
    content: Base64Bytes = Field(repr=False)


class Files(_Input):
    type: Literal["files"]
    files: list[File] = Field(min_length=1, max_length=100)


class Dismiss(_Input):
    type: Literal["dismiss"]


Input = (Control | Mouse | Wheel | Key | Paste | Navigate | History | Tab | Answer) | (
    Choose | Files | Dismiss
)
INPUT: TypeAdapter[Input] = TypeAdapter(Annotated[Input, Field(discriminator="type")])


async def perform(seat: Seat, event: Input) -> None:
    page, limit_ms = seat.tabs.current, NAVIGATION_S * 1000
    seat.touched |= not (isinstance(event, Mouse) and event.action == "move")
    seat.pickers.follow(page)
    if isinstance(event, Navigate | History | Tab):
        await seat.pickers.close()
    match event:
        case Mouse():
            await page.mouse.move(event.x, event.y)
            if event.action in ("down", "click"):
                await page.mouse.down(button=event.button, click_count=event.clicks)
            if event.action in ("up", "click"):
                await page.mouse.up(button=event.button, click_count=event.clicks)
        case Wheel():
            await page.mouse.move(event.x, event.y)
            await page.mouse.wheel(event.dx, event.dy)
        case Key() if len(event.key) == 1 and not event.key.isascii():  # on no US keyboard
            if event.action != "up":
                await page.keyboard.insert_text(event.key)
        case Key():
            await getattr(page.keyboard, event.action)(event.key)
            (seat.keys_down.add if event.action == "down" else seat.keys_down.discard)(event.key)
        case Paste():
            await page.keyboard.insert_text(event.text)
        case Navigate():
            url = check_url(event.url.strip(), "The address")
            await page.goto(url, wait_until="commit", timeout=limit_ms)
        case History():
            move = {"back": page.go_back, "forward": page.go_forward, "reload": page.reload}
            await move[event.type](wait_until="commit", timeout=limit_ms)
        case Tab():
            if event.number > len(seat.tabs.pages):
                raise InvalidError(f"There is no tab {event.number}.")
            await seat.tabs.switch(seat.tabs.pages[event.number - 1])
        case Answer():
            await seat.answer_dialog(event.accept, event.text)
        case Choose():
            await seat.pickers.choose(event.index)
        case Files():
            if sum(len(file.content) for file in event.files) > _MAX_FILES_BYTES:
                raise InvalidError(f"The files are over the limit of {_MAX_FILES_BYTES:,} bytes.")
            await seat.pickers.give([(file.name, file.content) for file in event.files])
        case Dismiss():
            await seat.pickers.close()
    if _may_toggle_a_menu(event) and not seat.dialog:
        await seat.pickers.look_for_menu()


def _may_toggle_a_menu(event: Input) -> bool:
    if isinstance(event, Key):
        return event.action != "up" and event.key.endswith(_MENU_KEYS)
    return isinstance(event, Mouse) and event.action in ("down", "click")
