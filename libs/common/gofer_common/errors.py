"""Errors that a user can act on. They keep their type and message across the bus."""

from typing import ClassVar


class GoferError(Exception):
    """The message names the cause, and holds no secret."""

    category: ClassVar[str] = "internal"
    http_status: ClassVar[int] = 500
    _by_category: ClassVar[dict[str, type["GoferError"]]] = {}

    def __init_subclass__(cls) -> None:
        GoferError._by_category[cls.category] = cls

    @staticmethod
    def of(category: str, message: str) -> "GoferError":
        return GoferError._by_category.get(category, GoferError)(message)


class InvalidError(GoferError):
    category = "invalid_input"
    http_status = 422


class NotFoundError(GoferError):
    category = "not_found"
    http_status = 404


class ConflictError(GoferError):
    category = "conflict"
    http_status = 409


class RefusedError(GoferError):
    """A guard said no: the egress policy, or a secret's origins."""

    category = "refused"
    http_status = 400


class UnreachableError(GoferError):
    """An address that a tenant gave doesn't answer."""

    category = "unreachable"
    http_status = 502


class UnavailableError(GoferError):
    """A part of Gofer didn't answer. Trying again may work."""

    category = "unavailable"
    http_status = 503


class ModelError(GoferError):
    """No model is set, or every model of the route failed."""

    category = "model"
    http_status = 502


class BudgetError(GoferError):
    """A run or its organization has reached a cap."""

    category = "budget"
    http_status = 402


class QuotaError(GoferError):
    """An organization has reached a quota."""

    category = "quota"
    http_status = 429

    def __init__(self, message: str, retry_after_s: float = 30) -> None:
        super().__init__(message)
        self.retry_after_s = retry_after_s


class NoCodeError(GoferError):
    """A one-time code or a sign-in link didn't come in time."""

    category = "no_code"


class BrowserError(GoferError):
    """Chromium can't start on this worker, or the page hangs."""

    category = "browser"


class SessionLostError(GoferError):
    """The browser session is gone, with its pages."""

    category = "session_lost"


class TakenOverError(GoferError):
    """A person has control of the browser. The command was not begun, and may be sent again."""

    category = "taken_over"
    http_status = 409


class SupersededError(GoferError):
    """A newer attempt owns this work, or the run was canceled."""

    category = "superseded"
    http_status = 409
