"""Model calls."""

from sqlmodel import Field

from gofer_common.tables.base import Owned, Prose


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
