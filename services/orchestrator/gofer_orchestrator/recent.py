"""Values that never change, kept so that a loop doesn't load them for each of its blocks."""

from collections.abc import Awaitable, Callable, Hashable
from typing import Any, TypeVar

from cachetools import LRUCache

T = TypeVar("T")

_BYTES = 128 * 1024**2
_SMALL = 256 * 1024


class Recent:
    def __init__(self) -> None:
        self._cache: LRUCache[Hashable, tuple[Any, int]] = LRUCache(_BYTES, lambda kept: kept[1])

    async def get(self, key: Hashable, load: Callable[[], Awaitable[T]], size: int = _SMALL) -> T:
        if (kept := self._cache.get(key)) is None:
            kept = self._cache[key] = (await load(), size)
        value: T = kept[0]
        return value
