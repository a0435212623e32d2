"""What one rendering may spend. It runs on the event loop that every run shares."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic, thread_time
from typing import Any, TypeVar

from gofer_common.errors import InvalidError

T = TypeVar("T")

MAX_SECONDS = 1
MAX_STEPS = 1_000_000
MAX_CHARACTERS = 50_000_000
MAX_MEMORY_BYTES = 200_000_000
MAX_NUMBER_BITS = 4096


class Budget:
    def __init__(self) -> None:
        self.weights: dict[int, tuple[Any, int]] = {}  # holds each value, so its id isn't reused
        self._steps = 0
        self._bytes = 0
        self._started = thread_time()
        self._look_at = monotonic() + MAX_SECONDS

    def tick(self) -> None:
        # Processor time counts, so that a busy machine fails no template. The clock is cheaper.
        if monotonic() > self._look_at and thread_time() - self._started > MAX_SECONDS:
            raise InvalidError(f"The template takes longer than the limit of {MAX_SECONDS} s.")

    def step(self, count: int) -> None:
        self._steps += count
        if self._steps > MAX_STEPS:
            raise InvalidError(f"The template goes through more than {MAX_STEPS:,} items.")

    def paced(self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            self.tick()
            yield item

    def allow(self, characters: int) -> None:
        if characters > MAX_CHARACTERS:
            raise InvalidError(
                f"The template makes a value of more than {MAX_CHARACTERS:,} characters."
            )

    def reserve(self, characters: int) -> None:
        """Call before making a value that may be far larger than what it is made from."""
        self.allow(characters)
        self._use(max(characters, 0))

    def made(self, value: T) -> T:
        if isinstance(value, str):
            self.allow(len(value))
        elif isinstance(value, int):
            allow_number(value.bit_length())
        self._use(sys.getsizeof(value))
        self.tick()
        return value

    def _use(self, size: int) -> None:
        self._bytes += size
        if self._bytes > MAX_MEMORY_BYTES:
            raise InvalidError(f"The template uses more than {MAX_MEMORY_BYTES:,} bytes.")


def allow_number(bits: int) -> None:
    if bits > MAX_NUMBER_BITS:
        raise InvalidError(f"The template makes a number of more than {MAX_NUMBER_BITS:,} bits.")


_current: ContextVar[Budget] = ContextVar("template_budget")


def budget() -> Budget:
    return _current.get()


@contextmanager
def limited() -> Iterator[None]:
    """One budget for all that is rendered inside, and one kind of error."""
    token = _current.set(_current.get(Budget()))
    try:
        yield
    except InvalidError:
        raise
    except RecursionError:
        raise InvalidError("The template, or a value in it, is nested too deeply.") from None
    except Exception as error:  # an expression can raise whatever Python can
        raise InvalidError(f"The template failed: {str(error)[:300].rstrip('.')}.") from None
    finally:
        _current.reset(token)
