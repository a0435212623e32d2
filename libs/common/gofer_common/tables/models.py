"""Model calls, and the models that organizations bring."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field

from gofer_common.tables.base import Moment, Owned, Prose, now


class ModelCall(Owned, table=True):
    __tablename__ = "model_calls"

    run_id: str | None = Field(default=None, foreign_key="runs.id", ondelete="CASCADE", index=True)
    purpose: str
    model: str
    input_tokens: int = 0
    cached_input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None  # None when the model has no known price
    seconds: float = 0
    from_cache: bool = False


class CachedReply(Owned, table=True):
    """The reply to a pure model call. The id is a hash of the organization, route and request."""

    __tablename__ = "cached_replies"

    model: str
    content: str = Field(sa_type=Prose)


class OwnModel(Owned, table=True):
    """A model that an organization pays for itself. Its key is in Vault."""

    __tablename__ = "own_models"
    __table_args__ = (Index("own_models_by_name", "org_id", "name", unique=True),)

    name: str
    config: dict[str, Any] = Field(sa_type=JSON)  # an OwnModelConfig
    secret: str | None = None  # each key has a name of its own, so it reaches no former address
    modified_at: datetime = Field(default_factory=now, sa_type=Moment)
