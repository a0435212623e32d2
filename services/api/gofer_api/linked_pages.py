"""The headers of a page that a signed link opens: nothing runs in it but what it came with."""

import base64
import hashlib


def hash_source(inline: str) -> str:
    """What lets one inline style or script through a content security policy."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"


def headers(*allowed: str) -> dict[str, str]:
    return {
        "content-security-policy": "; ".join(["default-src 'none'", "base-uri 'none'", *allowed]),
        "referrer-policy": "no-referrer",
        "cache-control": "no-store",
        "x-content-type-options": "nosniff",
        "x-robots-tag": "noindex",
    }
