"""The history of tags, and what an organization has said about them."""

from datetime import datetime

from sqlalchemy import Index
from sqlmodel import Field

from gofer_common.tables.base import Moment, Owned, Prose


class TagEvent(Owned, table=True):
    """A run's tags are its `set` events that are not superseded. An agent's are in its row too."""

    __tablename__ = "tag_events"
    __table_args__ = (Index("tag_events_by_subject", "org_id", "subject_id"),)

    subject_id: str  # an agent or a run
    run_id: str | None = Field(default=None, foreign_key="runs.id", ondelete="CASCADE", index=True)
    event_type: str  # "set" or "delete"
    key: str | None = None
    value: str
    set_by: str  # the id of an API key
    superseded_at: datetime | None = Field(default=None, sa_type=Moment)


class TagNote(Owned, table=True):
    """A key's description, or the colour of one of its values."""

    __tablename__ = "tag_notes"
    __table_args__ = (Index("tag_notes_by_tag", "org_id", "key", "value", unique=True),)

    key: str
    value: str = ""  # empty for the key itself
    text: str = Field(sa_type=Prose)
