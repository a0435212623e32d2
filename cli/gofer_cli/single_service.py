"""One service in a process of its own, as in production."""

import asyncio
import logging
import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pydantic import SecretStr

from gofer_cli import hosting
from gofer_cli.failure import Failure
from gofer_cli.stack import cache
from gofer_common.settings import Settings

log = logging.getLogger(__name__)

_CONNECT_S = 10


def run(name: str) -> None:
    if name not in hosting.SERVICES:
        raise Failure(f"There is no service {name!r}. There are: {', '.join(hosting.SERVICES)}.")
    settings = hosting.read_settings()
    if name != "vault":
        settings.vault_token = SecretStr("")
    elif not (settings.vault_url and settings.vault_token):
        raise Failure("The vault service needs GOFER_VAULT_URL and GOFER_VAULT_TOKEN.")
    _check_reachable(settings)
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), str(cache.bin_dir())])  # bwrap
    hosting.log_to(logging.StreamHandler())
    asyncio.run(hosting.host(_running(name, hosting.load([name])[name], settings)))


def _check_reachable(settings: Settings) -> None:
    """The clients retry for minutes, or for ever, without naming the setting."""
    for field, address in settings.servers.items():
        if field == "vault_url" and not settings.vault_token:
            continue
        try:
            socket.create_connection(address, _CONNECT_S).close()
        except OSError as error:
            place = f"{address[0]}:{address[1]} (GOFER_{field.upper()})"
            raise Failure(f"Nothing answers at {place}: {error.strerror or error}.") from None


@asynccontextmanager
async def _running(name: str, serve: hosting.Serve, settings: Settings) -> AsyncIterator[None]:
    from gofer_common.platform import connect  # slow, so after the settings are checked

    async with connect(settings, name) as platform:
        await platform.prepare()
        async with serve(platform):
            log.info("%s is ready.", name)
            yield
