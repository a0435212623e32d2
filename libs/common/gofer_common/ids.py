"""Ids of the form `prefix_digits`, which sort by the time that they were made."""

import secrets
import time


def new_id(prefix: str) -> str:
    return f"{prefix}_{time.time_ns() // 1000}{secrets.randbelow(10**6):06}"
