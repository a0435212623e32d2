"""What every reply is made of."""

from pydantic import BaseModel


class Model(BaseModel, extra="allow", defer_build=True):
    """Fields that this client doesn't know are kept."""
