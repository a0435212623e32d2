"""Browser sessions."""

from datetime import datetime

from sqlmodel import Field

from gofer_common.tables.base import Moment
from gofer_common.tables.runs import OfRun


class BrowserSession(OfRun, table=True):
    __tablename__ = "browser_sessions"

    lane: str = Field(index=True)  # the run and, in a parallel loop, the item that uses it
    worker_id: str
    lease_until: datetime = Field(sa_type=Moment)
    closed_at: datetime | None = Field(default=None, sa_type=Moment)
