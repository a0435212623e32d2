"""One-time codes, from an authenticator's seed."""

import os
import time

from gofer_api.script.parts.tabs import BadInput
from gofer_common.errors import InvalidError
from gofer_common.seeds import Seed, parse

_MARGIN_S = 3  # a code must outlive its way to the site
_spent: set[tuple[str, int]] = set()


def seed_in(variable: str) -> Seed:
    try:
        return parse(os.environ[variable])
    except InvalidError as error:
        raise BadInput(f"{variable} holds no seed; {error}") from None


def one_time_code(variable: str) -> str:
    """Never the same one twice, as sites refuse that."""
    seed = seed_in(variable)
    step = int((time.time() + min(_MARGIN_S, seed.period / 2)) // seed.period)
    while (variable, step) in _spent:
        step += 1
    _spent.add((variable, step))
    time.sleep(max(0, step * seed.period - time.time()))
    return seed.code(step)
