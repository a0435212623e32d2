"""How a command tells the user that it can't go on, or what it is doing."""

import sys

PREFIX = "error: "


class Failure(Exception):
    """Printed as `error: ...`. The message names the cause."""

    exit_code = 1


class Invalid(Failure):
    """What the user gave is wrong, so trying again won't help. (2 is a wrong command line.)"""

    exit_code = 3


class Unreachable(Failure):
    """Gofer didn't answer, is partly down, or doesn't take the key."""

    exit_code = 4


def from_api(message: str, status_code: int | None) -> Failure:
    refused = status_code is not None and 400 <= status_code < 500 and status_code != 403
    return Invalid(message) if refused else Unreachable(message)


def notice(text: str) -> None:
    """Standard output is kept for results."""
    print(text, file=sys.stderr, flush=True)
