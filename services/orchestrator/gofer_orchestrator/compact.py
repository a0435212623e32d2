"""JSON with no space and no escape that it can do without: each would cost a token."""

import json


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
