"""Writing a user's text into an agent, where it must never run as a template."""

import re
from typing import Any

_TEMPLATE_START = re.compile(r"\{+[{%#]")


def as_text(value: Any) -> Any:
    """Each string in a JSON value, keys too, written so that it renders as itself."""
    if isinstance(value, dict):
        return {as_text(key): as_text(member) for key, member in value.items()}
    if isinstance(value, list):
        return [as_text(member) for member in value]
    return escaped(value) if isinstance(value, str) and _TEMPLATE_START.search(value) else value


def escaped(text: str) -> str:
    """For text that is rendered in any case."""
    raw = _TEMPLATE_START.sub(r"{% raw %}\g<0>{% endraw %}", text)
    return raw.replace("\r", "{{ '\\r' }}")  # Jinja would drop it
