"""What Gofer has sent to the organization's receivers."""

from collections.abc import AsyncIterator

from gofer.aio.transport import AsyncResource
from gofer.models.webhooks import Delivery, Resent, WebhookSecret
from gofer.wire import segment


class AsyncWebhooks(AsyncResource):
    async def secret(self) -> WebhookSecret:
        """What `verify_webhook` takes."""
        return WebhookSecret(**await self._transport.request("GET", "/webhooks/secret"))

    async def rotate_secret(self, overlap_hours: int = 24) -> WebhookSecret:
        """For `overlap_hours`, each webhook is signed with the old secret too."""
        path, body = "/webhooks/secret/rotate", {"overlap_hours": overlap_hours}
        return WebhookSecret(**await self._transport.request("POST", path, json=body))

    def deliveries(self, *, run_id: str = "", failed: bool = False) -> AsyncIterator[Delivery]:
        """Newest first. With `failed`, the last attempt of each message that has never arrived."""
        return self._transport.each(Delivery, "/webhooks/deliveries", run_id=run_id, failed=failed)

    async def redeliver(self, delivery_id: str) -> Delivery:
        """One more attempt, now. If it fails, the result has an `error`."""
        path = f"/webhooks/deliveries/{segment(delivery_id)}/redeliver"
        return Delivery(**await self._transport.request("POST", path))

    async def of_run(self, run_id: str) -> list[Delivery]:
        """Oldest first."""
        items = await self._transport.request("GET", f"/runs/{segment(run_id)}/webhook_attempts")
        return [Delivery(**item) for item in items]

    async def send(self, run_id: str, url: str | None = None) -> Resent:
        """A final run's webhook once more, to its own address or to another."""
        path = f"/runs/{segment(run_id)}/retry_webhook"
        return Resent(**await self._transport.request("POST", path, json={"webhook_url": url}))
