"""Finding a page of runs, quickly among millions."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from fastapi import Depends, Query
from sqlalchemy import func
from sqlalchemy.orm import aliased, defer
from sqlmodel import col, or_, select

from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_api.wire import Page
from gofer_common.contracts.agent import FinalStatus
from gofer_common.db import Database, owned
from gofer_common.tables import Run

Status = Literal["created", "queued", "running", "paused", FinalStatus]

_RECENT = 5000
_LARGE: tuple[Any, ...] = (Run.searched, Run.request, Run.spec, Run.output)
_SEARCHED = (col(Run.searched), col(Run.id))


class Search:
    """Newest first, without their large columns."""

    def __init__(self, db: Database, org_id: str, page: Page, text: str) -> None:
        self._db, self._org_id, self._page, self._text = db, org_id, page, text.casefold()
        newest_first = col(Run.created_at).desc(), col(Run.id).desc()
        self._query = owned(Run, org_id).options(*map(defer, _LARGE)).order_by(*newest_first)

    def where(self, *conditions: Any) -> None:
        self._query = self._query.where(*conditions)

    async def rows(self) -> Sequence[Run]:
        query = self._page.of(self._query)
        if self._text:
            # The index reads every match, so a common text is sooner found among recent runs.
            found = await self._db.all(query.where(*self._among_recent()), plan_anew=True)
            if len(found) == self._page.size:
                return found
            holds_it = (column.contains(self._text, autoescape=True) for column in _SEARCHED)
            query = query.where(or_(*holds_it))
        return await self._db.all(query, plan_anew=True)

    def _among_recent(self) -> tuple[Any, ...]:
        other = aliased(Run)
        times = select(other.created_at).where(other.org_id == self._org_id)
        since = times.order_by(col(other.created_at).desc()).offset(_RECENT).limit(1)
        holds_it = (func.strpos(column, self._text) > 0 for column in _SEARCHED)
        return Run.created_at > since.scalar_subquery(), or_(*holds_it)


async def _search(
    caller: Caller,
    platform: AppPlatform,
    page: Page,
    status: Annotated[list[Status] | None, Query()] = None,
    search_key: Annotated[
        str, Query(max_length=500, description="Part of a title, URL, input or run id.")
    ] = "",
) -> Search:
    search = Search(platform.db, caller.org_id, page, search_key)
    if status:
        search.where(col(Run.status).in_(status))
    return search


RunSearch = Annotated[Search, Depends(_search)]
