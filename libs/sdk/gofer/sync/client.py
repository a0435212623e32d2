# Generated from gofer/aio/client.py by `make sdk`. Do not edit.
"""The client."""

from collections.abc import Mapping

import httpx

from gofer import finding
from gofer.models.organization import DayOfUsage, Standing
from gofer.sync.accounts import Accounts
from gofer.sync.agents import Agents, Folders, Tags
from gofer.sync.browsers import Profiles, Sessions
from gofer.sync.budgets import Budgets
from gofer.sync.copilot import Copilot
from gofer.sync.credentials import Credentials
from gofer.sync.files import Files
from gofer.sync.organization import Keys, Members, ModelSetup, OwnModels
from gofer.sync.pages import Pages
from gofer.sync.routines import Routines
from gofer.sync.schedules import Schedules
from gofer.sync.starting import Starting
from gofer.sync.transport import RETRIES, TIMEOUT_S, Connection, Transport
from gofer.sync.vaults import Vaults
from gofer.sync.webhooks import Webhooks


class Gofer(Starting, Files, Connection):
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
        http: httpx.Client | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        base_url, api_key = finding.organization(base_url, api_key)
        key = ("x-api-key", api_key)
        transport = Transport(base_url, "/v1", key, timeout_s, retries, http)
        transport.headers |= {name.lower(): value for name, value in (headers or {}).items()}
        super().__init__(transport)
        self.accounts = Accounts(transport, "/usage/export")
        self.own_models = OwnModels(transport)
        self.agents = Agents(transport)
        self.budget = Budgets(transport)
        self.copilot = Copilot(transport)
        self.credentials = Credentials(transport)
        self.folders = Folders(transport)
        self.keys = Keys(transport)
        self.members = Members(transport)
        self.model = ModelSetup(transport)
        self.pages = Pages(transport, self)
        self.profiles = Profiles(transport)
        self.routines = Routines(transport)
        self.schedules = Schedules(transport)
        self.sessions = Sessions(transport)
        self.tags = Tags(transport)
        self.vaults = Vaults(transport)
        self.webhooks = Webhooks(transport)

    def version(self) -> str:
        """The server's."""
        return str((self._transport.request("GET", "/version"))["version"])

    def usage(self, days: int | None = None) -> list[DayOfUsage]:
        items = self._transport.request("GET", "/usage", params={"days": days})
        return [DayOfUsage(**item) for item in items]

    def quotas(self) -> Standing:
        """Those in force, and how much of each is used."""
        return Standing(**self._transport.request("GET", "/quotas"))
