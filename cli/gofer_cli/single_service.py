"""One service in a process of its own, as in production, and the migration that comes first."""

import asyncio
import logging
import os
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING

from gofer_cli import hosting
from gofer_cli.failure import Failure
from gofer_cli.stack import cache
from gofer_common import access
from gofer_common.errors import GoferError, UnavailableError
from gofer_common.settings import Settings

if TYPE_CHECKING:  # slow to import, so not before the settings are checked
    from gofer_common.platform import Platform

log = logging.getLogger(__name__)

_CONNECT_S = 10
_LOOK_AGAIN_S = 1


def run(name: str) -> None:
    if name not in hosting.SERVICES:
        raise Failure(f"There is no service {name!r}. There are: {', '.join(hosting.SERVICES)}.")
    settings = _settings_of(name)
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), str(cache.bin_dir())])  # bwrap
    _start_log(name, settings)
    asyncio.run(hosting.host(_running(name, hosting.load([name])[name], settings)))


def migrate() -> None:
    settings = _settings_of("migrate")
    _start_log("migrate", settings)
    from gofer_common import temporal
    from gofer_common.platform import connect

    async def prepare() -> None:
        async with connect(settings, "migrate") as platform:
            await platform.db.is_migrated()  # names a refusal before anything is changed
            await temporal.prepare(settings)
            await platform.prepare()

    try:
        asyncio.run(prepare())
    except GoferError as error:
        raise Failure(str(error)) from None
    log.info("The tables, the bucket, the event stream and the namespace are up to date.")


def _settings_of(name: str) -> Settings:
    settings = hosting.read_settings()
    if name == "vault" and not settings.can_enter_vault:
        raise Failure(
            "The vault service needs GOFER_VAULT_URL, and one of: GOFER_VAULT_TOKEN, "
            "GOFER_VAULT_ROLE_ID with GOFER_VAULT_SECRET_ID, or GOFER_VAULT_KUBERNETES_ROLE."
        )
    own = access.ACCESS[name]
    if "link_secret" in own.secrets and "link_secret" not in settings.model_fields_set:
        raise Failure("GOFER_LINK_SECRET is not set.")
    unused = {"vault_url": name != "vault", "temporal_address": not own.uses_temporal}
    for field, address in settings.servers.items():
        if not unused.get(field):
            _check_reachable(field, address)
    return access.narrowed(settings, name)


def _check_reachable(field: str, address: tuple[str, int]) -> None:
    """The clients retry for minutes, or for ever, without naming the setting."""
    try:
        socket.create_connection(address, _CONNECT_S).close()
    except OSError as error:
        place = f"{address[0]}:{address[1]} (GOFER_{field.upper()})"
        raise Failure(f"Nothing answers at {place}: {error.strerror or error}.") from None


def _start_log(name: str, settings: Settings) -> None:
    from gofer_cli.json_log import JsonFormatter
    from gofer_common.telemetry import span_log

    handler = logging.StreamHandler()
    if settings.log_format == "json":
        handler.setFormatter(JsonFormatter(name))
    hosting.log_to(handler, level=settings.log_level.upper())
    span_log.setLevel(settings.log_level.upper())
    logging.captureWarnings(True)


@asynccontextmanager
async def _running(name: str, serve: hosting.Serve, settings: Settings) -> AsyncIterator[None]:
    from gofer_cli.monitor import Monitor
    from gofer_common.listening import listening
    from gofer_common.platform import connect

    monitor = Monitor()
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        if port := settings.monitor_port:
            await enter(listening("The monitor", monitor.app, settings.host, port, ws="none"))
        platform = await enter(connect(settings, name, [monitor.reader] if port else []))
        await _start_when_possible(stack, serve, platform)
        monitor.serving = platform
        log.info("%s is ready.", name)
        yield
        monitor.serving = None
        log.info("%s is draining.", name)


async def _start_when_possible(
    stack: AsyncExitStack, serve: hosting.Serve, platform: "Platform"
) -> None:
    """So that the migration and the services can be started in any order."""
    said = ""
    while True:
        if await platform.db.is_migrated():
            try:
                return await stack.enter_async_context(serve(platform))
            except UnavailableError as error:
                obstacle = str(error)
        else:
            obstacle = "The tables are older than this version: run `gofer migrate`."
        if obstacle != said:
            log.warning("Waiting to start. %s", said := obstacle)
        await asyncio.sleep(_LOOK_AGAIN_S)
