"""A list or table that the action `collect` has gathered."""

from pydantic import BaseModel

from gofer_common.bus import Message
from gofer_common.contracts.actions import Collect


class Column(BaseModel, extra="forbid"):
    name: str  # its heading or label; with neither, its kind and a number
    kind: str = ""  # only of one that has neither: heading, link, image, date, number or text
    marks: list[str] = []  # what sets it apart from the others of its kind: class, look or tag


class Listing(Message):
    columns: list[Column]
    rows: list[list[str]]
    source: Collect  # finds it again on another day
    partial: str | None = None  # why these are not all of its items
    capped: bool = False  # only because no more were asked for
    goes_on: bool = False  # there may be other pages, which weren't asked for
