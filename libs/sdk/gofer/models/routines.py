"""What runs have learned."""

from gofer.models.base import Model


class Routine(Model):
    routine_id: str
    version: int
    status: str
    pinned: bool
    held_because: str | None
    goal: str
    url: str | None
    step_count: int


class Taught(Model):
    routine: Routine
    credential_ids: list[str]  # made of the passwords that were typed
    steps: list[str]
