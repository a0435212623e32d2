"""One delivery: its body, its signature and what counts as worth retrying."""

import hmac
import json
import socket

import pytest

from gofer_common import webhooks
from gofer_common.bus import MAX_MESSAGE_BYTES
from gofer_common.contracts import vault
from gofer_common.errors import RefusedError


async def test_the_signature_is_of_the_raw_body(api, seed, receiver):
    run = await seed.run(output={"name": "Zoë", "total": 12.0}, webhook_url=f"{receiver.url}/200")
    await seed.artifact(run, "download", "a.pdf")

    reply = api.post(f"/v1/runs/{run.id}/retry_webhook").json()

    [request] = receiver.requests
    signature = hmac.digest(api.headers["x-api-key"].encode(), request.body, "sha256").hex()
    assert request.headers["x-skyvern-signature"] == signature
    assert request.headers["x-skyvern-timestamp"].isdigit()
    assert '"extracted_information":{"name":"Zoë","total":12}'.encode() in request.body
    body = json.loads(request.body)
    assert (body["run_id"], body["task_id"], body["status"]) == (run.id, run.id, "completed")
    assert body["downloaded_file_urls"] == [body["downloaded_files"][0]["url"]]
    assert (reply["payload"].encode(), reply["status_code"]) == (request.body, 200)
    assert reply["headers"]["x-skyvern-signature"] == signature


async def test_each_attempt_is_recorded_and_judged(api, seed, receiver):
    run = await seed.run()
    verdicts = {204: (True, False), 307: (False, False), 404: (False, False)}
    verdicts |= dict.fromkeys((403, 429, 503), (False, True))
    for status, verdict in verdicts.items():
        delivery = await webhooks.deliver(seed.platform, run, f"{receiver.url}/{status}")
        assert (delivery.ok, delivery.retryable) == verdict, status

    assert [request.path for request in receiver.requests] == [f"/{status}" for status in verdicts]
    attempts = api.get(f"/v1/runs/{run.id}/webhook_attempts").json()
    assert [attempt["status_code"] for attempt in attempts] == list(verdicts)
    assert [attempt["error"] is None for attempt in attempts] == [ok for ok, _ in verdicts.values()]


async def test_a_receiver_that_is_silent_or_down_is_retried(seed, monkeypatch):
    run = await seed.run()
    with socket.socket() as receiver:
        receiver.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{receiver.getsockname()[1]}"
        down = await webhooks.deliver(seed.platform, run, url)
        receiver.listen()
        monkeypatch.setattr(webhooks, "TIMEOUT_S", 0.3)
        silent = await webhooks.deliver(seed.platform, run, url)

    assert (down.retryable, "connection refused" in down.error) == (True, True)
    assert (silent.retryable, "no answer" in silent.error) == (True, True)


async def test_a_private_address_is_refused_when_given_and_when_sent(api, stack, seed, receiver):
    run, url = await seed.run(), f"{receiver.url}/200"
    stack.configure(GOFER_ALLOW_HOSTS=None)
    try:
        started = api.post("/v1/run/tasks", json={"prompt": "Go", "webhook_url": url})
        retried = api.post(f"/v1/runs/{run.id}/retry_webhook", json={"webhook_url": url})
        delivery = await webhooks.deliver(seed.platform, run, url)
    finally:
        stack.configure(GOFER_ALLOW_HOSTS="127.0.0.1")

    for reply in (started, retried):
        assert (reply.status_code, "GOFER_ALLOW_HOSTS" in reply.json()["detail"]) == (400, True)
    assert ("private address" in delivery.error, delivery.retryable) == (True, False)
    assert receiver.requests == []


async def test_a_retry_needs_an_address_and_a_final_run(api, seed, receiver):
    final, running = await seed.run(), await seed.run("running")
    body = {"webhook_url": f"{receiver.url}/200"}
    assert api.post(f"/v1/runs/{final.id}/retry_webhook").status_code == 422
    assert api.post(f"/v1/runs/{running.id}/retry_webhook", json=body).status_code == 409
    assert receiver.requests == []
    assert api.post(f"/v1/runs/{final.id}/retry_webhook", json=body).json()["error"] is None


async def test_a_body_too_large_for_the_bus_is_signed_and_delivered(api, seed, receiver):
    row = {"whole": 2.0, "text": 'a "1.0", 2.0]\\', "others": [1.05, 1e16, 1.5e-7, -3, True]}
    run = await seed.run(output=[row] * 20_000)

    delivery = await webhooks.deliver(seed.platform, run, f"{receiver.url}/200")

    [request] = receiver.requests
    signature = hmac.digest(api.headers["x-api-key"].encode(), request.body, "sha256").hex()
    assert (delivery.error, request.headers["x-skyvern-signature"]) == (None, signature)
    assert len(request.body) > 2 * MAX_MESSAGE_BYTES
    assert json.loads(request.body)["output"] == [row] * 20_000
    assert request.body.count(b'"whole":2,') == request.body.count(b",10000000000000000,") == 40_000


async def test_the_vault_signs_no_other_organizations_object(seed):
    run = await seed.run()
    request = vault.Sign(org_id=run.org_id, api_key_id=run.api_key_id, body_key="o_1/wr_1/a_1")
    with pytest.raises(RefusedError):
        await seed.platform.bus.call(vault.SIGN, request)
