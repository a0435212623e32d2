"""Retrying and rerunning: nothing is sent twice."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from gofer_common.ids import new_id
from tests.support import agents, runs
from tests.support.agents import block
from tests.support.model import done, stop
from tests.support.site import Response


def retry(api, run_id):
    return api.post(f"/v1/agents/runs/{run_id}/retry")


def rerun(api, run_id):
    return api.post(f"/v1/runs/{run_id}/rerun")


@pytest.fixture
def order_then_fail(api, site):
    """An agent that sends an order, and then fails until the site has a receipt."""
    site["POST /order"] = Response("{}")
    order = block("http_request", "order", method="POST", url=f"{site.url}/order")
    return agents.save(api, [order, block("http_request", "read", url=f"{site.url}/receipt")])


def test_a_retry_goes_on_from_the_failure_once_something_was_sent(api, site, order_then_fail):
    failed = agents.run(api, order_then_fail)["run_id"]
    site["/receipt"] = Response("{}")

    second = runs.wait(api, retry(api, failed).json()["run_id"])

    assert (second["status"], second["rerun_of"]) == ("completed", failed)
    assert len(site.received("/order")) == 1
    timeline = api.get(f"/v1/runs/{second['run_id']}/timeline").json()
    assert [item["block"]["kept"] for item in timeline] == [True, False]
    for refused in (retry(api, failed), rerun(api, failed)):
        assert (refused.status_code, second["run_id"] in refused.text) == (409, True)
    assert "no failed block" in rerun(api, second["run_id"]).json()["detail"]

    third = runs.wait(api, retry(api, second["run_id"]).json()["run_id"])
    assert (third["status"], third["rerun_of"]) == ("completed", None)
    assert len(site.received("/order")) == 2


def test_a_task_is_rerun_too(api, site, model):
    site["/"] = "Closed"
    model.brain = lambda view: done("Open") if "Open" in view.page else stop("It is closed.")
    stopped = runs.run(api, "See that the shop is open", site.url)
    site["/"] = "Open"

    second = runs.wait(api, rerun(api, stopped["run_id"]).json()["run_id"])

    assert (stopped["status"], second["status"]) == ("terminated", "completed")
    assert (second["run_type"], second["rerun_of"]) == ("task_v3", stopped["run_id"])


def test_a_double_click_makes_one_rerun(api, order_then_fail):
    failed = agents.run(api, order_then_fail)["run_id"]
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda again: again(api, failed), [rerun, retry] * 4))
    assert sorted(reply.status_code for reply in replies) == [200] + [409] * 7
    assert len(api.get("/v1/runs").json()) == 2


@pytest.mark.parametrize(
    ("entry", "goes_on"),
    [({"state": "done"}, False), ({"state": "unknown"}, True), ({"committed": True}, True)],
)
async def test_what_may_have_been_sent_decides_where_a_retry_starts(api, seed, entry, goes_on):
    run = await seed.run("failed")
    await seed.action(run, await seed.block(run), **entry)
    new = retry(api, run.id).json()
    assert (new["run_id"][:4], new["rerun_of"]) == ("tsk_", run.id if goes_on else None)
    assert new["run_request"] == run.request
    api.post(f"/v1/runs/{new['run_id']}/cancel")


async def test_a_rerun_that_never_started_leaves_the_history_where_it_was(api, seed):
    first = await seed.run("failed")
    await seed.action(first, await seed.block(first), committed=True)
    stillborn = await seed.run("canceled", rerun_of=first.id, started_at=None)

    new = retry(api, stillborn.id).json()

    assert new["rerun_of"] == first.id
    assert new["run_id"] in rerun(api, first.id).json()["detail"]
    api.post(f"/v1/runs/{new['run_id']}/cancel")


async def test_a_run_that_isnt_over_or_belongs_to_a_parent_is_refused(api, seed):
    running = await seed.run("running")
    pending = await seed.run("failed", retry_pending=True, finished_at=None)
    child = await seed.run("failed", parent_run_id=new_id("wr"), parent_workflow_id="waiting")
    await seed.action(child, await seed.block(child), committed=True)
    reasons = {running.id: "is running", pending.id: "retry pending", child.id: child.parent_run_id}
    for run_id, reason in reasons.items():
        for reply in (retry(api, run_id), rerun(api, run_id)):
            assert (reply.status_code, reason in reply.text) == (409, True), reply.text
    assert len(api.get("/v1/runs").json()) == 3
