"""A fault in an agent file. Apart from the contracts, so that the CLI needn't load the bus."""

from pydantic import BaseModel


class Fault(BaseModel):
    place: str  # such as `workflow_definition.blocks[2].url`
    line: int | None = None
    message: str
    suggestion: str | None = None
