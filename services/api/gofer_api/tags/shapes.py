"""Tags as they are sent and read."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from gofer_api.wire import Body
from gofer_common import tags
from gofer_common.errors import InvalidError
from gofer_common.tags import MAX_TAGS, Tag

MAX_BATCH = 500
DEFAULT_COLOR = "gray"
Color = Annotated[str, StringConstraints(pattern=r"^[a-z]{1,20}$")]


class TagInput(Body):
    key: str | None = None
    value: str


class TagTarget(Body):
    """A key, a label (`value` alone), or a key with one value."""

    key: str | None = None
    value: str | None = None

    def matches(self, tag: Tag) -> bool:
        return tag.key == self.key and self.value in (tag.value, None)


class TagChanges(Body):
    """Deletes, and then sets. A key's new value replaces its old one."""

    tags: list[TagInput] = Field([], max_length=MAX_TAGS)
    tags_to_delete: list[TagTarget] = Field([], max_length=MAX_TAGS)
    colors: dict[str, Color] = Field({}, description="By key, for the value that is being set.")

    def applied_to(self, had: list[Tag]) -> list[Tag]:
        if TagTarget() in self.tags_to_delete:
            raise InvalidError("Each of tags_to_delete needs a key or a value.")
        if self.colors.keys() - {tag.key for tag in self.tags}:
            raise InvalidError("colors names a key that tags doesn't set.")
        added = tags.distinct(Tag(tag.key or None, tag.value) for tag in self.tags)
        replaced = {tag.slot for tag in added}
        kept = [
            tag
            for tag in had
            if tag.slot not in replaced and not any(t.matches(tag) for t in self.tags_to_delete)
        ]
        return [*kept, *added]


class AgentIds(Body):
    workflow_permanent_ids: list[str] = Field([], max_length=MAX_BATCH)


class RunIds(Body):
    workflow_run_ids: list[str] = Field([], max_length=MAX_BATCH)


class TagView(BaseModel):
    key: str | None
    value: str
    source: str = "manual"
    set_at: datetime
    set_by: str  # the id of an API key


class EventView(TagView):
    tag_event_id: str
    event_type: str  # "set" or "delete"
    superseded_at: datetime | None


class TagsView(BaseModel):
    workflow_permanent_id: str
    tags: list[TagView]


class RunTagsView(BaseModel):
    workflow_run_id: str
    tags: list[TagView]


class History(BaseModel):
    workflow_permanent_id: str
    events: list[EventView]


class RunHistory(BaseModel):
    workflow_run_id: str
    events: list[EventView]


class TagsOfAgents(BaseModel):
    workflow_tags: dict[str, list[TagView]]


class TagsOfRuns(BaseModel):
    run_tags: dict[str, list[TagView]]
