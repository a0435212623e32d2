"""What can be done to a page. Each docstring is the action's line in the model's prompt."""

import hashlib
from typing import Annotated, ClassVar, Literal, Self

from pydantic import BaseModel, Field, FiniteFloat, JsonValue, model_validator

from gofer_common.contracts import page_calls

Point = tuple[FiniteFloat, FiniteFloat]


class BaseAction(BaseModel, coerce_numbers_to_str=True):
    # Until its outcome is known, such an action is presumed to have changed something on the site.
    commits: ClassVar[bool] = False
    # What a page sends while it is only looked at or moved through is not the run's doing.
    only_looks: ClassVar[bool] = False
    needs_element: ClassVar[bool] = True
    # The model is told of such an action only along with a screenshot.
    needs_picture: ClassVar[bool] = False

    ref: str | None = None  # from the last observation; a routine gives a Target instead

    @property
    def may_commit(self) -> bool:
        return self.commits

    @property
    def by_sight(self) -> bool:
        """It holds for the page only as it looks now, so no routine can keep it."""
        return self.needs_picture


class Click(BaseAction):
    """click ref [double:true] [confirm:true accepts its dialog; a text answers a prompt]"""

    commits = True
    do: Literal["click"] = "click"
    double: bool = False
    confirm: bool | str = False


class Fill(BaseAction):
    """fill ref text - replaces the content; also sets a slider"""

    do: Literal["fill"] = "fill"
    text: str


class Select(BaseAction):
    """select ref option - by its text, in any dropdown or typeahead; an array selects several"""

    do: Literal["select"] = "select"
    option: str | list[str]


class SetDate(BaseAction):
    """date ref date:"YYYY-MM-DD" - in any date field, calendar or day/month/year group"""

    do: Literal["date"] = "date"
    date: str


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


class Collect(BaseAction):
    """collect [text in it] [limit] - reads a long, paged or filtered list or table for the data"""

    needs_element = False  # a ref is the control that turns its pages, where that isn't plain
    only_looks = True
    do: Literal["collect"] = "collect"
    text: str = ""  # with `headings`: the title that it stands under
    limit: int | None = Field(default=None, ge=1)
    pages: bool = True
    headings: list[str] = []  # on replay: the columns that it must have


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
    """wait [text|seconds] - until the page changes or shows the text; seconds only if told to"""

    needs_element = False
    only_looks = True
    do: Literal["wait"] = "wait"
    text: str = ""
    seconds: float | None = Field(default=None, gt=0, le=30)


class Drag(BaseAction):
    """drag ref to:"text at the destination"|to_ref|by:[dx,dy]"""

    commits = True
    needs_element = False
    do: Literal["drag"] = "drag"
    to: str | None = None
    to_ref: str | None = None
    by: Point | None = None
    path: list[Point] | None = Field(default=None, min_length=2, max_length=200)

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if sum(way is not None for way in (self.to, self.to_ref, self.by, self.path)) != 1:
            raise ValueError('drag takes one of "to", "to_ref", "by" and "path"')
        return self

    @property
    def by_sight(self) -> bool:
        return self.to is None


class Pointing(BaseAction):
    needs_element = False
    needs_picture = True
    x: FiniteFloat | None = None
    y: FiniteFloat | None = None

    @model_validator(mode="after")
    def _somewhere(self) -> Self:
        if (self.x is None) != (self.y is None) or (self.x is None and self.ref is None):
            raise ValueError('it takes "x" and "y", or a "ref"')
        return self


class ClickAt(Pointing):
    """click_at x y [double:true] [right:true]"""

    commits = True
    do: Literal["click_at"] = "click_at"
    double: bool = False
    right: bool = False


class HoverAt(Pointing):
    """hover_at x y"""

    only_looks = True
    do: Literal["hover_at"] = "hover_at"


class Wheel(Pointing):
    """wheel x y dy [dx]"""

    only_looks = True
    do: Literal["wheel"] = "wheel"
    dx: FiniteFloat = 0
    dy: FiniteFloat = 0


class Type(BaseAction):
    """type text - as keys, at the focus"""

    needs_element = False
    needs_picture = True
    do: Literal["type"] = "type"
    text: str = Field(min_length=1, max_length=2000)


AnyAction = (
    Click | Fill | Select | Check | Upload | Download | Press | Hover | Scroll | Goto | Back | Tab
) | (Wait | Collect | SetDate | Drag | ClickAt | HoverAt | Wheel | Type)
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


class Locate(BaseAction):
    """Gives the element's XPath."""

    only_looks = True
    do: Literal["locate"] = "locate"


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
BlockAction = PrintPage | Locate | PageCall
