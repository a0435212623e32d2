"""What the client raises."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gofer.models.agents import Fault
    from gofer.models.runs import Run


class GoferError(Exception):
    """The server's own message. `status_code` is None when no answer came.

    `faults` are those of an agent file that was refused. `retry_after_s` is how long the server
    asked the caller to wait.
    """

    def __init__(
        self,
        message: str,
        status_code: int | None = None,
        faults: Sequence["Fault"] = (),
        retry_after_s: float | None = None,
    ) -> None:
        super().__init__(message)
        self.status_code = status_code
        self.faults = list(faults)
        self.retry_after_s = retry_after_s


class UnreachableError(GoferError):
    """No answer came."""


class InvalidError(GoferError):
    """400, 413 or 422: the request can't be carried out as it is."""


class AccessError(GoferError):
    """401 or 403: the key is missing or wrong, or may not do this."""


class BudgetError(GoferError):
    """402: the organization has reached a cap on spending."""


class NotFoundError(GoferError):
    """404."""


class ConflictError(GoferError):
    """409: not in the present state of things."""


class RateLimitError(GoferError):
    """429, after the retries."""


class ServerError(GoferError):
    """500 and above."""


class ActionError(GoferError):
    """A step on a page didn't succeed. The run that it was has its timeline and pictures."""

    run_id = ""
    failure_category: str | None = None


class SignatureError(GoferError):
    """A webhook is forged, altered or too old."""


class RunError(GoferError):
    """A result was asked of a `run` that didn't complete."""

    def __init__(self, run: "Run[Any]") -> None:
        state = f"ended as {run.status}" if run.finished_at else f"is still {run.status}"
        reason = f": {run.failure_reason}" if run.failure_reason else "."
        super().__init__(f"Run {run.run_id} {state}{reason}")
        self.run = run

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.run,)  # to cross a process pool or a task queue


class WaitTimeoutError(RunError, TimeoutError):
    """The `run` goes on."""
