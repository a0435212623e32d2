"""Running services in this process: all five for `gofer up`, or one for `gofer serve`.

They run on asyncio's own loop. uvloop starts a subprocess by a full fork, which now and then
deadlocks in a process with this many threads.
"""

import asyncio
import gc
import importlib
import logging
import signal
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, Any

from gofer_cli import memory
from gofer_cli.failure import Failure
from gofer_common.errors import GoferError

if TYPE_CHECKING:
    from gofer_common.platform import Platform
    from gofer_common.settings import Settings

Serve = Callable[["Platform"], AbstractAsyncContextManager[None]]

# In the order that they start: each may call those before it.
SERVICES = {
    "vault": "gofer_vault",
    "llm-gateway": "gofer_llm",
    "browser-worker": "gofer_browser",
    "orchestrator": "gofer_orchestrator",
    "api": "gofer_api",
}
LOG_FORMAT = "%(asctime)s %(levelname)s %(name)s: %(message)s"


def load(names: Iterable[str]) -> dict[str, Serve]:
    memory.use_one_heap()
    # Imports make many objects and no garbage, so collecting during them, or later, is wasted.
    gc.disable()
    loaded = {name: importlib.import_module(f"{SERVICES[name]}.service").serve for name in names}
    gc.freeze()
    gc.enable()
    return loaded


def read_settings(**given: Any) -> "Settings":
    """Settings from `given` and the environment. A failure names every variable at fault."""
    from pydantic import ValidationError

    from gofer_common.settings import Settings

    try:
        return Settings(**given)
    except ValidationError as error:
        faults = (
            f"GOFER_{str(fault['loc'][0]).upper()} "
            + ("is not set" if fault["type"] == "missing" else f"is wrong ({fault['msg']})")
            for fault in error.errors()
        )
        raise Failure(f"{'; '.join(faults)}.") from None
    except ValueError as error:  # a list that isn't JSON
        raise Failure(f"A setting is wrong: {error}.") from None


def log_to(*handlers: logging.Handler, level: str = "INFO") -> None:
    """Libraries log only warnings: at lower levels they quote addresses, which may hold tokens."""
    logging.basicConfig(level=logging.WARNING, format=LOG_FORMAT, handlers=handlers)
    for package in ("gofer_cli", "gofer_common", *SERVICES.values()):
        logging.getLogger(package).setLevel(level)


def stop_signals() -> list[signal.Signals]:
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    return [signal.SIGTERM, signal.SIGINT, *([] if under_nohup else [signal.SIGHUP])]


async def host(
    services: AbstractAsyncContextManager[None],
    drain_s: float | None = None,
    broken: Future[Exception] | None = None,
) -> None:
    """Enter `services`, and leave them at a signal or once `broken` holds an error.

    They are cancelled if they are still starting, or at a second signal, or after `drain_s`.
    """
    loop = asyncio.get_running_loop()
    entered, stop, hurry = asyncio.Event(), asyncio.Event(), loop.create_future()

    def on_stop(*_: object) -> None:
        if (stop.is_set() or not entered.is_set()) and not hurry.done():
            hurry.set_result(None)
        elif drain_s is not None:
            loop.call_later(drain_s, on_stop)
        stop.set()

    async def serve() -> None:
        async with services:
            entered.set()
            trimming = asyncio.create_task(memory.trim_when_idle())
            await stop.wait()
            trimming.cancel()

    for number in stop_signals():
        loop.add_signal_handler(number, on_stop)
    if broken:
        asyncio.wrap_future(broken).add_done_callback(on_stop)
    serving = asyncio.create_task(serve())
    await asyncio.wait([serving, hurry], return_when=asyncio.FIRST_COMPLETED)
    while serving.cancel():  # one service's exit may hang after another's
        await asyncio.wait([serving], timeout=1)
    if broken and broken.done():
        raise broken.result()
    try:
        if not serving.cancelled():
            serving.result()
    except GoferError as error:
        raise Failure(str(error)) from None
