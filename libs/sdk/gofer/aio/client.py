"""The client."""

from collections.abc import Mapping

import httpx

from gofer import finding
from gofer.aio.accounts import AsyncAccounts
from gofer.aio.agents import AsyncAgents, AsyncFolders, AsyncTags
from gofer.aio.browsers import AsyncProfiles, AsyncSessions
from gofer.aio.budgets import AsyncBudgets
from gofer.aio.copilot import AsyncCopilot
from gofer.aio.credentials import AsyncCredentials
from gofer.aio.files import AsyncFiles
from gofer.aio.organization import AsyncKeys, AsyncMembers, AsyncModelSetup, AsyncOwnModels
from gofer.aio.pages import AsyncPages
from gofer.aio.routines import AsyncRoutines
from gofer.aio.schedules import AsyncSchedules
from gofer.aio.starting import AsyncStarting
from gofer.aio.transport import RETRIES, TIMEOUT_S, AsyncConnection, AsyncTransport
from gofer.aio.vaults import AsyncVaults
from gofer.aio.webhooks import AsyncWebhooks
from gofer.models.organization import DayOfUsage, Standing


class AsyncGofer(AsyncStarting, AsyncFiles, AsyncConnection):
    """With no arguments it uses GOFER_BASE_URL and GOFER_API_KEY, or else the local stack.

    `http` is a client of your own, for a proxy, a certificate or a shared pool. It is left open.
    `headers` go with every request.
    """

    def __init__(
        self,
        base_url: str | None = None,
        api_key: str | None = None,
        *,
        timeout_s: float = TIMEOUT_S,
        retries: int = RETRIES,
        http: httpx.AsyncClient | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        base_url, api_key = finding.organization(base_url, api_key)
        key = ("x-api-key", api_key)
        transport = AsyncTransport(base_url, "/v1", key, timeout_s, retries, http)
        transport.headers |= {name.lower(): value for name, value in (headers or {}).items()}
        super().__init__(transport)
        self.accounts = AsyncAccounts(transport, "/usage/export")
        self.own_models = AsyncOwnModels(transport)
        self.agents = AsyncAgents(transport)
        self.budget = AsyncBudgets(transport)
        self.copilot = AsyncCopilot(transport)
        self.credentials = AsyncCredentials(transport)
        self.folders = AsyncFolders(transport)
        self.keys = AsyncKeys(transport)
        self.members = AsyncMembers(transport)
        self.model = AsyncModelSetup(transport)
        self.pages = AsyncPages(transport, self)
        self.profiles = AsyncProfiles(transport)
        self.routines = AsyncRoutines(transport)
        self.schedules = AsyncSchedules(transport)
        self.sessions = AsyncSessions(transport)
        self.tags = AsyncTags(transport)
        self.vaults = AsyncVaults(transport)
        self.webhooks = AsyncWebhooks(transport)

    async def version(self) -> str:
        """The server's."""
        return str((await self._transport.request("GET", "/version"))["version"])

    async def usage(self, days: int | None = None) -> list[DayOfUsage]:
        items = await self._transport.request("GET", "/usage", params={"days": days})
        return [DayOfUsage(**item) for item in items]

    async def quotas(self) -> Standing:
        """Those in force, and how much of each is used."""
        return Standing(**await self._transport.request("GET", "/quotas"))
