"""Caps on spending."""

from typing import Literal, TypedDict

from gofer.models import Model
from gofer.transport import Transport


class Budget(TypedDict, total=False):
    """A run's caps. One that is left out is the agent's, or else the default."""

    max_cost_usd: float | None
    max_tokens: int | None
    max_model_calls: int | None


class Cap(Model):
    scope: str  # day or month
    measure: str  # cost_usd, tokens, model_calls or minutes
    limit: float
    used: float
    set_by: str  # operator or organization


class Budgets:
    """The organization's."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def get(self) -> list[Cap]:
        return [Cap(**cap) for cap in self._transport.request("GET", "/budget")["caps"]]

    def set(self, period: Literal["day", "month"], **caps: float | None) -> list[Cap]:
        """Such as `max_cost_usd=5`, at most the operator's. None removes a cap."""
        reply = self._transport.request("PATCH", "/budget", json={period: caps})
        return [Cap(**cap) for cap in reply["caps"]]
