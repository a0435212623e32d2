"""Tries each model of a route in turn, and each again while its failure may pass."""

import asyncio
import logging
import random
from collections.abc import Awaitable, Callable, Sequence

from gofer_common.errors import ModelError
from gofer_common.http_headers import seconds_to_wait
from gofer_common.tables import now
from gofer_llm.calls import Answer, AttemptError
from gofer_llm.routes import Target

log = logging.getLogger(__name__)

ATTEMPTS = 3
_FIRST_PAUSE_S = 0.5
_MAX_PAUSE_S = 10  # when asked to wait longer, the next model is quicker
_MAX_LAST_PAUSE_S = 60  # the last model has no next one

Attempt = Callable[[Target], Awaitable[Answer]]


def longest_s(models: int, timeout_s: float) -> float:
    pauses_s = (ATTEMPTS - 1) * ((models - 1) * _MAX_PAUSE_S + _MAX_LAST_PAUSE_S)
    return models * ATTEMPTS * timeout_s + pauses_s


async def first_answer(targets: Sequence[Target], attempt: Attempt) -> Answer:
    failures = []
    for number, target in enumerate(targets, 1):
        max_pause_s = _MAX_LAST_PAUSE_S if number == len(targets) else _MAX_PAUSE_S
        try:
            return await _persist(target, attempt, max_pause_s)
        except AttemptError as error:
            # Without the provider's words, which may quote the prompt.
            log.warning("The model %s failed (%d of %d).", target.model, number, len(targets))
            failures.append(str(error))
    raise ModelError(" ".join(failures))


async def _persist(target: Target, attempt: Attempt, max_pause_s: float) -> Answer:
    for tried in range(ATTEMPTS - 1):
        try:
            return await attempt(target)
        except AttemptError as error:
            if not error.transient:
                raise
            pause_s = seconds_to_wait(error.retry_after, now())
            if pause_s is None:
                pause_s = _FIRST_PAUSE_S * 2**tried * random.uniform(1, 1.5)
            if pause_s > max_pause_s:
                raise AttemptError(f"{error} It asks for a wait of {pause_s:,.0f} s.") from None
        await asyncio.sleep(pause_s)
    return await attempt(target)
