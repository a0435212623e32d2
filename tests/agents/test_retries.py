"""Retries and reruns keep what was finished, and never send anything twice."""

import json
import time

import pytest

from tests.support import agents, runs
from tests.support.agents import block, parameter
from tests.support.desk import answer, open_pause
from tests.support.model import done, stop
from tests.support.site import Response

POLICY = {"retry_on": [{"status": "failed"}], "max_retries": 2}
ITEMS = [parameter("items", "json")]


def rerun(api, result):
    response = api.post(f"/v1/runs/{result['run_id']}/rerun")
    assert response.is_success, response.text
    return runs.wait(api, response.json()["run_id"])


def each(*blocks, **fields):
    return block(
        "for_loop", "each", loop_variable_reference="items", loop_blocks=list(blocks), **fields
    )


def test_a_retry_goes_on_from_the_failure(api, site, desk):
    site["/flaky"] = lambda _: Response(
        status=200 if len(site.received("/flaky", "GET")) > 1 else 503
    )
    site["POST /hook"] = "ok"
    blocks = [desk.note("pay", "pay"), block("http_request", "flaky", url=f"{site.url}/flaky")]
    policy = POLICY | {"webhook_on_retry": "every_attempt"}
    agent = agents.save(api, blocks, retry_policy=policy, webhook_callback_url=f"{site.url}/hook")
    result = agents.complete(api, agent)
    assert (result["attempt"], desk.notes) == (2, ["pay"])
    interim = json.loads(site.received("/hook")[0].body)
    assert (interim["status"], interim["retry_pending"]) == ("failed", True)


def test_a_retry_never_resends_but_a_person_can(api, desk):
    desk.broken = {"pay"}
    failed = agents.run(api, agents.save(api, [desk.note("pay", "pay")], retry_policy=POLICY))
    assert (failed["status"], failed["attempt"], desk.notes) == ("failed", 3, ["pay"])
    desk.broken = set()
    assert (rerun(api, failed)["status"], desk.notes) == ("completed", ["pay", "pay"])


def test_a_policy_applies_only_to_its_codes(api):
    policy = {"retry_on": [{"status": "terminated", "error_codes": ["BUSY"]}]}
    end = block("terminate", "end", reason="No", error_code="{{ code }}")
    agent = agents.save(api, [end], [parameter("code")], retry_policy=policy)
    assert [agents.run(api, agent, code=code)["attempt"] for code in ("BUSY", "GONE")] == [2, 1]


def test_a_rerun_starts_at_the_failed_item_still_signed_in(api, site, model, desk):
    model.brain, desk.broken = desk.brain, {"b"}
    blocks = [desk.enter(), each(desk.order(), desk.check("check", "{{ current_value }}"))]
    failed = agents.run(api, agents.save(api, blocks, ITEMS), items=["a", "b", "c"])
    assert (failed["status"], desk.orders) == ("failed", ["a", "b"])
    desk.broken = set()
    result = rerun(api, failed)
    assert (result["status"], desk.orders) == ("completed", ["a", "b", "c"])
    assert len(site.received("/enter", "GET")) == 1
    assert [len(item) for item in result["output"]["each_output"]] == [2, 2, 2]


def test_a_rerun_does_only_the_skipped_items_and_what_read_their_results(api, site, desk):
    desk.broken = {"b"}
    body = desk.check("check", "{{ current_value }}"), desk.note("say", "{{ current_value }}")
    total = desk.check("total", "{{ each_output | map('length') | sum }}")
    agent = agents.save(api, [each(*body, next_loop_on_failure=True), total], ITEMS)
    first = agents.complete(api, agent, items=["a", "b", "c"])
    desk.broken = set()
    assert rerun(api, first)["output"]["total_output"]["body"] == {"item": "6"}
    assert desk.notes == ["a", "c", "b"]
    assert [request.query["item"] for request in site.received("/check", "GET")] == [*"abc5b6"]


def test_a_blocks_own_retry_cannot_submit_again(api, site, model, desk):
    site["POST /order"] = site.routes["GET /"]  # it takes the order, and shows only the form again
    model.brain = lambda v: stop("Gave up") if "already sent" in v.history else desk.brain(v)
    order = desk.order("a", max_retries=2, max_steps_per_run=1)
    assert agents.run(api, agents.save(api, [desk.enter(), order]))["status"] != "completed"
    assert desk.orders == ["a"]
    assert "already sent" in model.views[-1].history


def test_a_request_with_no_answer_waits_for_a_person(api, site, desk):
    site["POST /slow"] = lambda request: time.sleep(1.5) or "late"
    slow = block("http_request", "slow", method="POST", url=f"{site.url}/slow", timeout=1)
    run_id = agents.start(api, agents.save(api, [slow, desk.note("after", "after")]))
    pause = open_pause(api, run_id)
    assert (pause["kind"], len(site.received("/slow"))) == ("unknown_action", 1)
    assert "/slow" in pause["question"]
    answer(api, run_id, pause, "no")
    answer(api, run_id, open_pause(api, run_id), "yes")
    assert runs.wait(api, run_id)["status"] == "completed"
    assert (len(site.received("/slow")), desk.notes) == (2, ["after"])


def test_a_rerun_of_a_parent_takes_its_child_on_from_the_failure(api, desk):
    desk.broken = {"x"}
    child = agents.save(api, [desk.note("pay", "pay"), desk.check("check", "x")])
    parent = agents.save(api, [block("workflow_trigger", "call", workflow_permanent_id=child)])
    failed = agents.run(api, parent)
    desk.broken = set()
    assert (failed["status"], rerun(api, failed)["status"]) == ("failed", "completed")
    assert desk.notes == ["pay"]


def test_a_rerun_after_a_loop_goes_on_from_the_loops_last_page(api, site, desk):
    site["/page"] = lambda request: f"Page {request.query['n']}"
    desk.broken = {"x"}
    visit = block("goto_url", "visit", url=site.url + "/page?n={{ current_value }}")
    read = block("code", "read", code="text = await page.inner_text('body')")
    agent = agents.save(api, [desk.enter(), each(visit), desk.check("check", "x"), read], ITEMS)
    failed = agents.run(api, agent, items=[1, 2])
    desk.broken = set()
    assert rerun(api, failed)["output"]["read_output"] == {"text": "Page 2"}


@pytest.mark.parametrize("delay_ms", [900, 3400])
def test_a_submit_that_is_sent_late_still_counts(api, site, model, desk, delay_ms):
    site["/"] = f"""<button onclick="setTimeout(send, {delay_ms})">Pay</button><p id=out><script>
        const send = () => fetch("/pay", {{method: "POST"}}).then(() => (out.textContent = "Odd"))
        </script>"""
    site["POST /pay"] = "ok"

    def brain(view):
        if "already sent" in view.history or "Odd" in view.page:
            return stop("Unsure")
        return [view.do("click", "Pay"), {"do": "wait", "text": "Odd"}]

    model.brain = brain
    pay = block("navigation", "pay", url=site.url, navigation_goal="Pay")
    agent = agents.save(api, [pay], retry_policy={"retry_on": [{"status": "terminated"}]})
    assert agents.run(api, agent)["attempt"] == 2
    assert len(site.received("/pay")) == 1


def test_a_refused_tracker_does_not_undo_the_order_beside_it(api, site, model):
    site["/"] = """<button onclick="fetch('/track', {method: 'POST'});
        fetch('/order', {method: 'POST'}).then(() => (out.textContent = 'Placed'))">Order</button>
        <p id=out>"""
    site["POST /order"], site["POST /track"] = "ok", Response(status=429)
    model.brain = lambda v: done("Placed") if "Placed" in v.page else [v.do("click", "Order")]
    order = block("navigation", "order", url=site.url, navigation_goal="Order")
    agents.complete(api, agents.save(api, [order]))
    assert len(site.received("/order")) == 1


def test_a_restored_page_neither_saves_again_nor_shows_its_password(api, site, desk):
    site["/"] = """<form action=/in><input id=p name=p type=password><button>Go</button></form>"""
    site["/in"] = lambda request: (
        f"""Key {request.query["p"]}
        <input type=checkbox aria-label=Remind onchange="fetch('/remind', {{method: 'POST'}})">"""
    )
    site["POST /remind"] = "ok"
    secret = {"username": "ada", "password": "opensesame"}
    body = {"name": "restored", "credential_type": "password", "credential": secret}
    login = api.post("/v1/credentials", json=body).json()["credential_id"]
    enter = f"""await page.goto("{site.url}")
await page.fill("#p", login.password)
await page.click("button")
await page.check("input")"""
    read = "seen = [page.url, await page.inner_text('body'), await page.is_checked('input')]"
    blocks = [
        block("code", "enter", code=enter),
        desk.check("check", "x"),
        block("code", "read", code=read),
    ]
    desk.broken = {"x"}
    failed = agents.run(
        api, agents.save(api, blocks, [parameter("login", "credential_id")]), login=login
    )
    desk.broken = set()
    address, text, checked = rerun(api, failed)["output"]["read_output"]["seen"]
    assert (address, text.strip()) == (
        f"{site.url}/in?p={{{{login.password}}}}",
        "Key {{login.password}}",
    )
    assert (checked, len(site.received("/remind"))) == (True, 1)
