"""A prompt's parts as chat messages."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from gofer_common.contracts.llm import Part

NO_PICTURE = "[A picture was left out here, because this model can't take it.]"
_MAX_CACHE_MARKS = 4  # Anthropic refuses more


def chat_messages(
    parts: Sequence[Part], pictures: Mapping[str, str], mark_cache: bool
) -> list[dict[str, Any]]:
    """`pictures` has a data URL by artifact id. A picture that isn't in it becomes a note."""
    stable = [index for index, part in enumerate(parts) if part.stable and mark_cache]
    marked = stable[-_MAX_CACHE_MARKS:]
    return [
        {"role": part.role, "content": _content(part, pictures, index in marked)}
        for index, part in enumerate(parts)
    ]


def alternating(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Joins neighbours of one role, which some chat templates refuse."""
    return [
        {"role": role, "content": [block for each in run for block in _blocks(each["content"])]}
        for role, run in groupby(messages, key=itemgetter("role"))
    ]


def _blocks(content: str | list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _content(part: Part, pictures: Mapping[str, str], marked: bool) -> str | list[dict[str, Any]]:
    picture = pictures.get(part.image_id or "")
    text = f"{part.text}\n{NO_PICTURE}" if part.image_id and not picture else part.text
    if not (picture or marked):
        return text  # the one form that every server takes
    blocks = _blocks(text)
    if picture:
        blocks.append({"type": "image_url", "image_url": {"url": picture}})
    if marked:
        blocks[-1]["cache_control"] = {"type": "ephemeral"}
    return blocks
