"""Caps on spending."""

from typing import Literal

from gofer.aio.transport import AsyncResource
from gofer.models.organization import Cap


class AsyncBudgets(AsyncResource):
    """The organization's."""

    async def get(self) -> list[Cap]:
        reply = await self._transport.request("GET", "/budget")
        return [Cap(**cap) for cap in reply["caps"]]

    async def set(self, period: Literal["day", "month"], **caps: float | None) -> list[Cap]:
        """Such as `max_cost_usd=5`, at most the operator's. None removes a cap."""
        reply = await self._transport.request("PATCH", "/budget", json={period: caps})
        return [Cap(**cap) for cap in reply["caps"]]
