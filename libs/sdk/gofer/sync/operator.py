# Generated from gofer/aio/operator.py by `make sdk`. Do not edit.
"""The client for whoever runs the stack."""

from collections.abc import Mapping
from typing import Any, Literal

import httpx

from gofer import finding
from gofer.models.organization import ApiKey, Cap, IssuedKey, Organization, Standing
from gofer.sync.accounts import Accounts
from gofer.sync.transport import RETRIES, TIMEOUT_S, Connection, Transport
from gofer.wire import segment


class Operator(Connection):
    """With no arguments it uses GOFER_BASE_URL and GOFER_OPERATOR_KEY, or else the local stack."""

    def __init__(
        self,
        base_url: str | None = None,
        operator_key: str | None = None,
        *,
        timeout_s: float = TIMEOUT_S,
        retries: int = RETRIES,
        http: httpx.Client | None = None,
    ) -> None:
        base_url, operator_key = finding.operator(base_url, operator_key)
        key = ("x-operator-key", operator_key)
        super().__init__(Transport(base_url, "/operator", key, timeout_s, retries, http))
        self.accounts = Accounts(self._transport, "/usage")

    def create_organization(self, name: str) -> IssuedKey:
        """With its first API key."""
        body = {"name": name}
        return IssuedKey(**self._transport.request("POST", "/organizations", json=body))

    def create_key(self, organization: str) -> IssuedKey:
        return IssuedKey(**self._transport.request("POST", f"{_path(organization)}/keys"))

    def organizations(self) -> list[Organization]:
        return self._transport.every(Organization, "/organizations")

    def delete_organization(self, organization: str) -> None:
        """With all its data, for good. It is listed until that is done."""
        self._transport.request("DELETE", _path(organization), params={"confirm": organization})

    def keys(self, organization: str) -> list[ApiKey]:
        return self._transport.every(ApiKey, f"{_path(organization)}/keys")

    def revoke_key(self, organization: str, api_key_id: str) -> None:
        self._transport.request("DELETE", f"{_path(organization)}/keys/{segment(api_key_id)}")

    def quotas(self, organization: str) -> Standing:
        return Standing(**self._transport.request("GET", f"{_path(organization)}/quotas"))

    def set_quotas(self, organization: str, **quotas: float | None) -> Standing:
        """Such as `concurrent_runs=5`. None lifts one that may have no limit."""
        path = f"{_path(organization)}/quotas"
        return Standing(**self._transport.request("PATCH", path, json=quotas))

    def owner_link(self, organization: str) -> str:
        """Signs the stack's owner in to that organization's Studio, once."""
        reply = self._transport.request("POST", f"{_path(organization)}/owner_link")
        return str(reply["link"])

    def budget(self, organization: str) -> list[Cap]:
        reply = self._transport.request("GET", f"{_path(organization)}/budget")
        return [Cap(**cap) for cap in reply["caps"]]

    def set_budget(
        self, organization: str, period: Literal["day", "month"], **caps: float | None
    ) -> list[Cap]:
        """Such as `max_cost_usd=5`. None removes a cap."""
        path = f"{_path(organization)}/budget"
        reply = self._transport.request("PATCH", path, json={period: caps})
        return [Cap(**cap) for cap in reply["caps"]]

    def config(self) -> list[dict[str, Any]]:
        """The settings in force. A secret is shown only as "(set)"."""
        return list(self._transport.request("GET", "/config"))

    def set_config(
        self, values: Mapping[str, str | None], source: Literal["saved", "environment"] = "saved"
    ) -> list[str]:
        """None removes a setting. Returns the names of those that changed."""
        body = {"source": source, "values": values}
        reply = self._transport.request("PUT", "/config", json=body)
        return list(reply["changed"])


def _path(organization: str) -> str:
    return f"/organizations/{segment(organization)}"
