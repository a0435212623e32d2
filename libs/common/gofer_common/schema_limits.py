"""Limits on the work that a tenant's JSON Schema can cause."""

import json
import math
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import regex

from gofer_common.errors import InvalidError

MAX_CPU_S = 2
MAX_PATTERN_SIZE = 100_000  # of all of a schema's patterns, with their repeats written out

_ESCAPE = re.compile(r"\\.", re.S)
_COUNT = re.compile(r"\{0*(\d{1,9})")
_GROUP_COUNT = re.compile(r"\)(?:\{0*(\d{1,9})|\+)")
# Not JSON Schema's syntax. The flag x would hide the counts, and recursion can fill the memory.
_FOREIGN = re.compile(r"\(\?(?:[\w-]{0,20}x|[\w-]{20}|R|[+-]?\d|&|P[>&])")


@dataclass
class _Budget:
    started: float = field(default_factory=time.thread_time)
    size: int = 0
    patterns: dict[str, "regex.Pattern[str]"] = field(default_factory=dict)

    def seconds_left(self) -> float:
        if (left := MAX_CPU_S - (time.thread_time() - self.started)) <= 0:
            raise TimeoutError
        return left


_budget: ContextVar[_Budget] = ContextVar("budget")


@contextmanager
def limited(extra_s: float = 0) -> Iterator[None]:
    """Within it, matching a pattern or walking a `watched` schema can raise TimeoutError."""
    token = _budget.set(_Budget(started=time.thread_time() + extra_s))
    try:
        yield
    finally:
        _budget.reset(token)


class _Watched(dict[str, Any]):
    def items(self) -> Any:
        _budget.get().seconds_left()
        return super().items()


def watched(schema: dict[str, Any]) -> dict[str, Any]:
    """A copy that minds the time at each visit: a few `$ref`s can make billions of them."""
    copy: dict[str, Any] = json.loads(json.dumps(schema), object_hook=_Watched)
    return copy


def compiled(pattern: str) -> "regex.Pattern[str]":
    budget = _budget.get()
    if pattern not in budget.patterns:
        outline = _ESCAPE.sub("..", pattern)
        if _FOREIGN.search(outline):
            raise regex.error("recursion and the flag x are not supported")
        budget.size += _written_out(outline)
        if budget.size > MAX_PATTERN_SIZE:
            raise InvalidError(
                f"The schema's pattern {pattern[:100]!r} repeats too much. "
                "Use smaller counts, or minLength and maxLength."
            )
        budget.patterns[pattern] = regex.compile(pattern, cache_pattern=False)
    return budget.patterns[pattern]


def _written_out(pattern: str) -> int:
    """An upper bound. Compiling has no time limit, and writes out each repeat's least count."""
    flat = len(pattern) + sum(map(int, _COUNT.findall(pattern)))
    return flat * math.prod(int(count or 1) + 1 for count in _GROUP_COUNT.findall(pattern))


def _search(pattern: str, text: str) -> object:
    if (budget := _budget.get(None)) is None:  # another library is using jsonschema
        return re.search(pattern, text)
    return compiled(pattern).search(text, timeout=budget.seconds_left())


# jsonschema has no setting for its engine. Overriding the four keywords that match patterns
# wouldn't do: it goes back to its own wherever a subschema has `$schema`.
for _module in ("_keywords", "_legacy_keywords", "_utils"):
    vars(import_module(f"jsonschema.{_module}"))["re"] = SimpleNamespace(search=_search)
