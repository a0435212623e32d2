"""What the requests of several routes have in common."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, TypeVar
from urllib.parse import urlsplit

from fastapi import APIRouter, Depends, HTTPException, Query, Response
from pydantic import BaseModel, model_validator
from sqlalchemy import ColumnElement, Select, or_, true

from gofer_common.egress import check_url
from gofer_common.errors import InvalidError
from gofer_common.places import origin

QueryT = TypeVar("QueryT", bound=Select[Any])

JSON = "application/json"
MAX_URL_CHARS = 8000
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)  # not `host:port`
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


class Body(BaseModel, extra="forbid", hide_input_in_errors=True):
    """A null is the same as leaving the field out. Nothing else is ever ignored."""

    # Skyvern's fields that Gofer can't honour yet, with the values that ask for nothing.
    unsupported: ClassVar[dict[str, tuple[object, ...]]] = {}

    @model_validator(mode="before")
    @classmethod
    def _drop_unset(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        given = {name: value for name, value in data.items() if value is not None}
        refused = [
            name
            for name, harmless in cls.unsupported.items()
            if (value := given.pop(name, None)) and value not in harmless
        ]
        if refused:
            raise InvalidError(f"Gofer does not support this value of {', '.join(refused)} yet.")
        return given


class RawJson(Response):
    """For a body that is JSON already."""

    media_type = JSON


def with_older_path(router: APIRouter, routes: APIRouter) -> None:
    """Serve `routes` under /agents, and under /workflows as older clients expect."""
    router.include_router(routes, prefix="/agents")
    router.include_router(routes, prefix="/workflows", include_in_schema=False)


def web_address(text: str, what: str) -> str:
    """An address as a person types it: with no scheme, it gets https."""
    text = text.strip()
    if len(text) > MAX_URL_CHARS:
        raise InvalidError(f"{what} is longer than the limit of {MAX_URL_CHARS:,} characters.")
    url = check_url(text if _SCHEME.match(text) else f"https://{text.removeprefix('//')}", what)
    # Clients disagree on these: httpx sends to port 80 in place of port 0.
    if not origin(url) or urlsplit(url).port == 0 or _CONTROL.search(url):
        raise InvalidError(f"{what} has an invalid host, port or character: {url[:200]!r}.")
    return url


def in_utc_unless_said(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise InvalidError(f"{moment.isoformat()} is outside the range of dates.") from None


@dataclass(frozen=True)
class _Page:
    number: int
    size: int

    def of(self, query: QueryT) -> QueryT:
        return query.offset((self.number - 1) * self.size).limit(self.size)


async def _page(
    page: Annotated[int, Query(ge=1, le=1_000_000)] = 1,
    page_size: Annotated[int, Query(ge=1, le=100)] = 10,
) -> _Page:
    return _Page(page, page_size)


async def _long_page(
    page: Annotated[int, Query(ge=1, le=1_000_000)] = 1,
    page_size: Annotated[int, Query(ge=1, le=500)] = 100,
) -> _Page:
    return _Page(page, page_size)


Page = Annotated[_Page, Depends(_page)]
LongPage = Annotated[_Page, Depends(_long_page)]


def holding(text: str, *columns: Any) -> ColumnElement[bool]:
    """A search: rows in which one of the columns holds `text`, in any case. Empty finds all."""
    return or_(*(each.icontains(text, autoescape=True) for each in columns)) if text else true()


@contextmanager
def bad_inputs_as_400() -> Iterator[None]:
    """Skyvern's status for an agent's inputs. Other faults in a request give 422."""
    try:
        yield
    except InvalidError as error:
        raise HTTPException(400, str(error)) from None
