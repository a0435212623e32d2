"""What HTTP says about headers."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]{1,200}", re.ASCII)


def seconds_to_wait(retry_after: str, moment: datetime) -> float | None:
    """Reads `Retry-After`, which holds seconds or an HTTP date. None if it holds neither."""
    with suppress(ValueError):
        seconds = float(retry_after)
        return seconds if seconds >= 0 else None
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(retry_after)
        return max(0, (date.replace(tzinfo=date.tzinfo or UTC) - moment).total_seconds())
    return None
