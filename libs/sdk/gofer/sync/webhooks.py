# Generated from gofer/aio/webhooks.py by `make sdk`. Do not edit.
"""What Gofer has sent to the organization's receivers."""

from collections.abc import Iterator

from gofer.models.webhooks import Delivery, Resent, WebhookSecret
from gofer.sync.transport import Resource
from gofer.wire import segment


class Webhooks(Resource):
    def secret(self) -> WebhookSecret:
        """What `verify_webhook` takes."""
        return WebhookSecret(**self._transport.request("GET", "/webhooks/secret"))

    def rotate_secret(self, overlap_hours: int = 24) -> WebhookSecret:
        """For `overlap_hours`, each webhook is signed with the old secret too."""
        path, body = "/webhooks/secret/rotate", {"overlap_hours": overlap_hours}
        return WebhookSecret(**self._transport.request("POST", path, json=body))

    def deliveries(self, *, run_id: str = "", failed: bool = False) -> Iterator[Delivery]:
        """Newest first. With `failed`, the last attempt of each message that has never arrived."""
        return self._transport.each(Delivery, "/webhooks/deliveries", run_id=run_id, failed=failed)

    def redeliver(self, delivery_id: str) -> Delivery:
        """One more attempt, now. If it fails, the result has an `error`."""
        path = f"/webhooks/deliveries/{segment(delivery_id)}/redeliver"
        return Delivery(**self._transport.request("POST", path))

    def of_run(self, run_id: str) -> list[Delivery]:
        """Oldest first."""
        items = self._transport.request("GET", f"/runs/{segment(run_id)}/webhook_attempts")
        return [Delivery(**item) for item in items]

    def send(self, run_id: str, url: str | None = None) -> Resent:
        """A final run's webhook once more, to its own address or to another."""
        path = f"/runs/{segment(run_id)}/retry_webhook"
        return Resent(**self._transport.request("POST", path, json={"webhook_url": url}))
