"""What can be done to a page. Each docstring is the action's line in the model's prompt."""

import hashlib
from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, Field, JsonValue

from gofer_common.contracts import page_calls


class BaseAction(BaseModel, coerce_numbers_to_str=True):
    # Until its outcome is known, such an action is presumed to have changed something on the site.
    commits: ClassVar[bool] = False
    # What a page sends while it is only looked at or moved through is not the run's doing.
    only_looks: ClassVar[bool] = False
    needs_element: ClassVar[bool] = True

    ref: str | None = None  # from the last observation; a routine gives a Target instead

    @property
    def may_commit(self) -> bool:
        return self.commits


class Click(BaseAction):
    """click ref [double:true] [confirm:true accepts its dialog; a text answers a prompt]"""

    commits = True
    do: Literal["click"] = "click"
    double: bool = False
    confirm: bool | str = False


class Fill(BaseAction):
    """fill ref text - replaces the content; date fields take YYYY-MM-DD"""

    do: Literal["fill"] = "fill"
    text: str


class Select(BaseAction):
    """select ref option - by its text, in any dropdown; an array selects several"""

    do: Literal["select"] = "select"
    option: str | list[str]


class Check(BaseAction):
    """check ref [on:false] - checkbox, radio or switch"""

    do: Literal["check"] = "check"
    on: bool = True


class Upload(BaseAction):
    """upload ref files - names of given or downloaded files"""

    do: Literal["upload"] = "upload"
    files: list[str] = Field(min_length=1)


class Download(BaseAction):
    """download ref - clicks and waits for the file"""

    commits = True
    do: Literal["download"] = "download"


class Press(BaseAction):
    """press keys [ref] - such as "Enter" or "Control+a\""""

    commits = True
    needs_element = False
    do: Literal["press"] = "press"
    keys: str


class Hover(BaseAction):
    """hover ref"""

    only_looks = True
    do: Literal["hover"] = "hover"


class Scroll(BaseAction):
    """scroll to:"down"|"up"|"top"|"bottom" [ref] - only to load more; you see the whole page"""

    needs_element = False
    only_looks = True
    do: Literal["scroll"] = "scroll"
    to: Literal["down", "up", "top", "bottom"] = "down"


class Goto(BaseAction):
    """goto url"""

    needs_element = False
    only_looks = True
    do: Literal["goto"] = "goto"
    url: str


class Back(BaseAction):
    """back"""

    needs_element = False
    only_looks = True
    do: Literal["back"] = "back"


class Tab(BaseAction):
    """tab number [close:true]"""

    needs_element = False
    only_looks = True
    do: Literal["tab"] = "tab"
    number: int = Field(ge=1)
    close: bool = False


class Wait(BaseAction):
    """wait [text] - until the page changes, or shows the text"""

    needs_element = False
    only_looks = True
    do: Literal["wait"] = "wait"
    text: str = ""


AnyAction = (
    Click | Fill | Select | Check | Upload | Download | Press | Hover | Scroll | Goto | Back | Tab
) | Wait
Action = Annotated[AnyAction, Field(discriminator="do")]


class PrintPage(BaseAction):
    """Saves the page as a PDF, among the run's downloads."""

    needs_element = False
    only_looks = True
    do: Literal["print"] = "print"
    filename: str
    format: str
    landscape: bool
    background: bool
    timestamp: bool


class Call(BaseModel):
    name: str
    args: list[JsonValue] | None = None  # None for a property, such as `first`
    keywords: dict[str, JsonValue] = {}


class PageCall(BaseAction):
    """A Code block's use of `page`, such as `page.locator("a").first.click()`."""

    needs_element = False
    do: Literal["page"] = "page"
    chain: list[Call] = Field(min_length=1, max_length=20)

    @property
    def may_commit(self) -> bool:
        return self.chain[-1].name in page_calls.COMMITS

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:32]


# Blocks use these; the model and routines can't.
BlockAction = PrintPage | PageCall
