"""What Gofer has sent to the organization's receivers."""

from gofer.aio.transport import AsyncResource
from gofer.models.webhooks import Delivery, Resent
from gofer.wire import segment


class AsyncWebhooks(AsyncResource):
    async def of_run(self, run_id: str) -> list[Delivery]:
        """Oldest first."""
        items = await self._transport.request("GET", f"/runs/{segment(run_id)}/webhook_attempts")
        return [Delivery(**item) for item in items]

    async def send(self, run_id: str, url: str | None = None) -> Resent:
        """A final run's webhook once more, to its own address or to another."""
        path = f"/runs/{segment(run_id)}/retry_webhook"
        return Resent(**await self._transport.request("POST", path, json={"webhook_url": url}))
