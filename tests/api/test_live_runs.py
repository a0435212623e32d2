"""Runs that go through the orchestrator and a browser."""

import hmac
import json
import threading

import pytest

from gofer import Gofer
from tests.support.model import done
from tests.support.site import Response
from tests.support.stack import wait_for


@pytest.fixture
def client(stack, api):
    with Gofer(stack.base_url, api.headers["x-api-key"]) as client:
        yield client


def test_a_run_is_streamed_recorded_and_announced(api, anonymous, client, site, model):
    site["/"] = '<form method="post" action="/order"><button>Order</button></form>'
    site["POST /order"] = "<h1>Order 7 is placed</h1>"
    answers = iter([503, 200])
    site["POST /hook"] = lambda _: Response(status=next(answers))
    model.brain = lambda view: (
        done("Order 7 is placed", data={"order": 7})
        if "placed" in view.page
        else [view.do("click", "Order")]
    )

    run_id = client.run_task(
        "Order", url=site.url, schema={"order": "integer"}, webhook_url=f"{site.url}/hook"
    ).run_id
    *events, last = client.events(run_id)

    assert (last.run.status, last.run.output) == ("completed", {"order": 7})
    assert last.run.usage.model_calls == len(model.views)
    assert anonymous.get(last.run.recording_url).headers["content-type"].startswith("video/")
    actions = api.get(f"/v1/runs/{run_id}/timeline").json()[0]["block"]["actions"]
    assert [a["action_id"] for a in actions] == [e.action_id for e in events if e.type == "action"]
    [click] = [action for action in actions if action["committed"]]
    assert anonymous.get(click["screenshot_url"]).headers["content-type"].startswith("image/")

    wait_for(lambda: len(site.received("/hook")) == 2, "the webhook's second attempt")
    hook = site.received("/hook")[1]
    signature = hmac.digest(api.headers["x-api-key"].encode(), hook.body, "sha256").hex()
    assert hook.headers["x-skyvern-signature"] == signature
    assert json.loads(hook.body)["extracted_information"] == {"order": 7}


@pytest.mark.parametrize("bulk", [False, True])
def test_no_action_starts_after_a_cancel(api, client, site, model, bulk):
    site["/"] = '<form method="post" action="/order"><button>Order</button></form>'
    canceled = threading.Event()
    model.brain = lambda view: canceled.wait(60) and [view.do("click", "Order")]
    run_id = client.run_task("Order", url=site.url).run_id
    wait_for(lambda: model.views, "the model's first request")

    if bulk:
        assert api.post("/v1/runs/cancel", json={"run_ids": [run_id]}).json()["cancelled"] == [
            run_id
        ]
    else:
        client.cancel(run_id)
    canceled.set()

    assert client.wait(run_id).status == "canceled"
    assert site.received("/order") == []
