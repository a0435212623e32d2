"""What the client raises."""

from collections.abc import Sequence

from gofer.models import Fault


class GoferError(Exception):
    """The server's own message. `status_code` is None when no answer came.

    `faults` are those of an agent file that was refused.
    """

    def __init__(
        self, message: str, status_code: int | None = None, faults: Sequence[Fault] = ()
    ) -> None:
        super().__init__(message)
        self.status_code = status_code
        self.faults = list(faults)
