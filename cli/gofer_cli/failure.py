"""How a command tells the user that it can't go on, or what it is doing."""

import sys

PREFIX = "error: "


class Failure(Exception):
    """Printed as one `error: ...` line, with exit code 1. The message names the cause."""


def notice(text: str) -> None:
    """Standard output is kept for results."""
    print(text, file=sys.stderr, flush=True)
