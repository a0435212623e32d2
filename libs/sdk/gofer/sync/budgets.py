# Generated from gofer/aio/budgets.py by `make sdk`. Do not edit.
"""Caps on spending."""

from typing import Literal

from gofer.models.organization import Cap
from gofer.sync.transport import Resource


class Budgets(Resource):
    """The organization's."""

    def get(self) -> list[Cap]:
        reply = self._transport.request("GET", "/budget")
        return [Cap(**cap) for cap in reply["caps"]]

    def set(self, period: Literal["day", "month"], **caps: float | None) -> list[Cap]:
        """Such as `max_cost_usd=5`, at most the operator's. None removes a cap."""
        reply = self._transport.request("PATCH", "/budget", json={period: caps})
        return [Cap(**cap) for cap in reply["caps"]]
