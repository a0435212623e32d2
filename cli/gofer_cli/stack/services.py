"""The five services, joined to the local servers."""

import asyncio
import logging
import os
import socket
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

from pydantic import SecretStr
from sqlmodel import select

from gofer_api.people import passes
from gofer_api.tenants import organizations
from gofer_cli.failure import notice
from gofer_cli.hosting import Serve, read_settings
from gofer_cli.stack.home import Home, RunningStack
from gofer_cli.stack.passwords import Passwords
from gofer_cli.stack.ports import HOST
from gofer_cli.stack.supervisor import Supervisor
from gofer_common import access, temporal
from gofer_common.platform import Platform, connect
from gofer_common.settings import Settings
from gofer_common.tables import ApiKey, Organization

log = logging.getLogger(__name__)

_FIRST_ORGANIZATION = "default"


class Services:
    def __init__(
        self,
        home: Home,
        passwords: Passwords,
        supervisor: Supervisor,
        api_port: socket.socket,
        temporal_ui_port: int,
        in_background: bool,
    ) -> None:
        self._in_background = in_background
        self._home = home
        self._passwords = passwords
        self._supervisor = supervisor
        self._api_port = api_port
        self._port: int = api_port.getsockname()[1]
        self._base_url = f"http://{HOST}:{self._port}"
        self._temporal_ui_url = f"http://{HOST}:{temporal_ui_port}"

    @asynccontextmanager
    async def running(self, services: Mapping[str, Serve]) -> AsyncIterator[None]:
        await asyncio.shield(asyncio.wrap_future(self._supervisor.ready))
        settings = self._settings()
        # Shallow copies: `reserved_ports` stays one list, which a server's restart updates.
        restricted = settings.model_copy(update={"nats_password": SecretStr(self._passwords.nats)})
        async with connect(restricted, "migrate") as platform:
            await asyncio.gather(platform.prepare(), temporal.prepare(settings))
        studio = "`gofer studio` signs you in"
        async with AsyncExitStack() as entered:
            for name, serve in services.items():
                own = access.narrowed(restricted, name)
                platform = await entered.enter_async_context(connect(own, name))
                if name == "api":
                    self._home.write_client(self._base_url, await self._api_key(platform))
                    if not self._in_background:  # whose output is a log
                        first = await organizations.named(platform, _FIRST_ORGANIZATION)
                        studio = await passes.owner_link(platform, first.id)
                    self._api_port.close()
                await entered.enter_async_context(serve(platform))
                log.info("%s is ready.", name)

            self._supervisor.on_restart = lambda: self._publish(settings)
            entered.callback(self._withdraw)
            self._publish(settings)
            notice(
                f"Gofer is up at {self._base_url}\n"
                f"  Studio       {studio}\n"
                f"  API docs     {self._base_url}/docs\n"
                f"  API key      in {self._home.client_file}\n"
                f"  Temporal UI  {self._temporal_ui_url}\n"
                f"  Mailpit      {settings.mailpit_url} (`gofer mail` shows the login)"
            )
            yield

    def _settings(self) -> Settings:
        """The environment gives the fields that are left, such as GOFER_MAX_SESSIONS."""
        fields: dict[str, Any] = {
            "host": HOST,
            "port": self._port,
            "public_url": os.environ.get("GOFER_PUBLIC_URL") or self._base_url,
            "link_secret": self._passwords.link_secret,
            "operator_key": self._passwords.operator_key,
            "drain_s": 0,  # the orchestrator has stopped first, so no session would end
            "reserved_ports": self._supervisor.listening_ports(),
        }
        for server in self._supervisor.servers:
            fields |= server.settings()
        return read_settings(**fields)

    async def _api_key(self, platform: Platform) -> str:
        first = select(Organization).where(Organization.name == _FIRST_ORGANIZATION)
        if not await platform.db.first(first):
            return (await organizations.create_organization(platform, _FIRST_ORGANIZATION)).api_key
        kept = self._home.api_key() or ""
        unrevoked = select(ApiKey).where(ApiKey.key_hash == passes.digest(kept))
        if await platform.db.first(unrevoked):
            return kept
        return (await organizations.create_key(platform, _FIRST_ORGANIZATION)).api_key

    def _publish(self, settings: Settings) -> None:
        settings.reserved_ports[:] = self._supervisor.listening_ports()
        servers = {
            server.name: {"pid": self._supervisor.processes[server.name].pid, "port": server.port}
            for server in self._supervisor.servers
        }
        fields = {
            name: value.get_secret_value() if isinstance(value, SecretStr) else value
            for name, value in settings
            if not (value is None or isinstance(value, Path))  # the local servers need no files
        }
        self._home.publish(
            RunningStack(os.getpid(), self._base_url, self._temporal_ui_url, servers, fields)
        )

    def _withdraw(self) -> None:
        log.info("Stopping.")
        self._supervisor.on_restart = lambda: None
        self._home.withdraw()
