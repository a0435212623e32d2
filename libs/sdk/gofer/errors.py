"""What the client raises."""


class GoferError(Exception):
    """The server's own message. `status_code` is None when no answer came."""

    def __init__(self, message: str, status_code: int | None = None) -> None:
        super().__init__(message)
        self.status_code = status_code
