"""Standard Webhooks headers, their secret, and the organization's log of deliveries."""

import json
import time

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from gofer import Gofer, GoferError, NotFoundError, SignatureError, verify_webhook
from tests.support.site import Response


async def test_signatures_verify_across_a_rotation(stack, client, seed, receiver, monkeypatch):
    run = await seed.run(output={"name": "Zoë"}, webhook_url=f"{receiver.url}/200")

    def sent():
        client.webhooks.send(run.id)
        return receiver.requests[-1].body, dict(receiver.requests[-1].headers)

    body, headers = sent()
    first = client.webhooks.secret().secret
    assert Webhook(first).verify(body, headers)["type"] == "run.finished"
    message = verify_webhook(body, {k.upper(): v for k, v in headers.items()}, first)
    assert (message.id, message.run.result) == (headers["webhook-id"], {"name": "Zoë"})

    with Gofer(stack.base_url, stack.new_org()) as other:
        foreign = other.webhooks.secret().secret
    later = headers | {"webhook-timestamp": str(int(headers["webhook-timestamp"]) + 1)}
    for forged in ((body + b" ", headers, first), (body, later, first), (body, headers, foreign)):
        with pytest.raises(SignatureError, match="doesn't match"):
            verify_webhook(*forged)
    with pytest.raises(SignatureError, match="lacks the header"):
        verify_webhook(body, {}, first)
    with pytest.raises(GoferError, match="not a webhook secret"):
        verify_webhook(body, headers, "")
    with monkeypatch.context() as clock, pytest.raises(SignatureError, match="within 300 s"):
        clock.setattr("time.time", lambda now=time.time(): now + 400)  # noqa: B008
        verify_webhook(body, headers, first)

    second = client.webhooks.rotate_secret().secret
    during = sent()
    assert Webhook(first).verify(*during) == Webhook(second).verify(*during)
    assert verify_webhook(*during, first).id == message.id
    third = client.webhooks.rotate_secret(overlap_hours=0).secret
    after = sent()
    assert Webhook(third).verify(*after)["run_id"] == run.id
    with pytest.raises(WebhookVerificationError):
        Webhook(second).verify(*after)


async def test_what_never_arrived_is_listed_and_sent_again(stack, api, client, seed, site):
    site["POST /hook"] = Response(status=503)
    lost, other = [await seed.run(webhook_url=f"{site.url}/hook") for _ in range(2)]
    for run in (lost, lost, other):
        client.webhooks.send(run.id)
    site["POST /hook"] = Response(status=204)
    client.webhooks.send(other.id)

    assert [each.status_code for each in client.webhooks.deliveries()] == [204, 503, 503, 503]
    [failed] = client.webhooks.deliveries(failed=True)
    assert (failed.run_id, failed.type) == (lost.id, "run.finished")
    with Gofer(stack.base_url, stack.new_org()) as stranger, pytest.raises(NotFoundError):
        assert list(stranger.webhooks.deliveries()) == []
        stranger.webhooks.redeliver(failed.delivery_id)

    env = {"GOFER_API_KEY": api.headers["x-api-key"]}
    assert failed.delivery_id in stack.gofer("webhooks", "list", "--failed", env=env).stdout
    assert stack.gofer("webhooks", "redeliver", failed.delivery_id, env=env).returncode == 0
    assert site.requests[-1].headers["webhook-id"] == failed.message_id
    assert json.loads(site.requests[-1].body)["run_id"] == lost.id
    assert list(client.webhooks.deliveries(failed=True)) == []
    assert len(list(client.webhooks.deliveries(run_id=lost.id))) == 3
