"""Which browser a run uses, and how it reaches the network."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, Field, StringConstraints

from gofer_common.http_headers import HEADER_NAME
from gofer_common.places import origin

_VALUE = re.compile(r"[\t -~]{0,8000}")
_NOT_SETTABLE = ("host", "content-length", "connection", "transfer-encoding", "upgrade", "te")

_Word = Annotated[str, StringConstraints(max_length=100)]


def _headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not HEADER_NAME.fullmatch(name):
            raise ValueError("a header's name is one word, such as Authorization")
        if name.lower() in _NOT_SETTABLE or name.lower().startswith("proxy-"):
            raise ValueError(f"the browser sets the header {name} itself")
        if not _VALUE.fullmatch(value):
            raise ValueError(f"the value of {name} must be one line of ASCII, up to 8,000 long")
    return headers


def cdp_origin(address: str) -> str:
    """As an http(s) origin, or "" if it is no address."""
    return origin(re.sub(r"^ws", "http", address, flags=re.IGNORECASE))


def _address(address: str) -> str:
    address = address.strip()
    if address and not (cdp_origin(address) and re.fullmatch(r"[!-~]{1,8000}", address)):
        raise ValueError("it must be a ws://, wss://, http:// or https:// address")
    if "@" in urlsplit(address).netloc:
        raise ValueError("put its user name and password in cdp_connect_headers instead")
    return address


Headers = Annotated[dict[str, str], Field(max_length=50), AfterValidator(_headers)]


class Place(BaseModel, extra="forbid"):
    country: _Word
    subdivision: _Word | None = None
    city: _Word | None = None


# How many further screens of the page each action's picture shows.
Scrolls = Annotated[int | None, Field(ge=0, le=20)]
ProxyLocation = _Word | Place | None


class OpenTab(BaseModel, extra="forbid"):
    """A tab that the caller has open. A run works in it as it stands, and doesn't reload it."""

    url: str = Field(max_length=100_000, description="A browser with no page open goes there.")
    target_id: _Word | None = Field(None, description="Its CDP id, for tabs with the same url.")


class BrowserOptions(BaseModel, hide_input_in_errors=True):
    """Once stored, the headers' values and the address's path are sealed."""

    browser_profile_id: _Word | None = None
    proxy_location: ProxyLocation = None
    extra_http_headers: Headers = {}
    browser_address: Annotated[str, AfterValidator(_address)] | None = None
    cdp_connect_headers: Headers = {}
    max_screenshot_scrolls: Scrolls = None
