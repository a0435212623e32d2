"""An agent file's limit and faults. Not among the contracts, which would load the bus."""

from pydantic import BaseModel

MAX_FILE_BYTES = 500_000


class Fault(BaseModel):
    place: str  # such as `workflow_definition.blocks[2].url`
    line: int | None = None
    message: str
    suggestion: str | None = None
