"""Parts of Gofer are killed, paused and disconnected while it submits to a site that counts."""

import json
import os
import re
import threading
from collections import Counter
from contextlib import closing

import pytest

from tests.faults.chaos import Chaos, plan
from tests.faults.customers import Customers, truth_about
from tests.faults.links import LinkedStack
from tests.support import agents, runs
from tests.support.agents import block, parameter
from tests.support.desk import answer, open_pause
from tests.support.model import done
from tests.support.stack import wait_for


@pytest.fixture(scope="module")
def split(tmp_path_factory, model_server):
    env = {"GOFER_MODEL": "scripted", "GOFER_MODEL_BASE_URL": model_server.url}
    with LinkedStack(tmp_path_factory.mktemp("split") / "home", env) as stack:
        yield stack


@pytest.fixture
def api(split, model_server, desk):
    model_server.reset()
    model_server.brain = desk.brain
    with split.client(split.new_org()) as client:
        yield client


def start_orders(api, desk, items):
    body = [desk.order(), desk.note("note", "{{ current_value }}")]
    each = block("for_loop", "each", loop_variable_reference="items", loop_blocks=body)
    agent = agents.save(api, [desk.enter(), each], [parameter("items", "json")])
    return agents.start(api, agent, items=items)


def hold_order(desk, held):
    """The site takes that order, and doesn't answer until the returned event is set."""
    release = threading.Event()
    desk.on_order = lambda item: item == held and release.wait(60)
    return release


def test_a_submit_whose_outcome_is_lost_waits_for_a_person(split, api, desk):
    release = hold_order(desk, "b")
    run_id = start_orders(api, desk, ["a", "b", "c"])
    wait_for(lambda: "b" in desk.orders, "the order")
    split.restart("chromium")
    release.set()
    pause = open_pause(api, run_id)
    assert 'click button "Order"' in pause["question"]
    answer(api, run_id, pause, "yes")
    result = runs.wait(api, run_id)
    assert (result["status"], desk.orders) == ("completed", ["a", "b", "c"])
    assert [each["kind"] for each in result["evidence"]].count("person") == 1


@pytest.mark.slow
def test_a_submit_that_outlives_the_orchestrator_is_recovered_from_the_worker(split, api, desk):
    release = hold_order(desk, "b")
    run_id = start_orders(api, desk, ["a", "b", "c"])
    wait_for(lambda: "b" in desk.orders, "the order")
    split.restart("orchestrator")
    release.set()
    assert runs.wait(api, run_id)["status"] == "completed"
    assert desk.orders == desk.notes == ["a", "b", "c"]


def test_a_filled_form_survives_a_lost_browser_during_an_approval(split, api, desk, model_server):
    def brain(view):
        if "Fill" in view.history:
            return [view.do("fill", "Item", text="a")]
        return done("was placed") if "placed" in view.page else [view.do("click", "Order")]

    model_server.brain = brain
    blocks = [
        desk.enter(),
        block("action", "fill", navigation_goal="Fill"),
        block("human_interaction", "ask"),
        block("navigation", "send", navigation_goal="Send"),
    ]
    run_id = agents.start(api, agents.save(api, blocks))
    pause = open_pause(api, run_id)
    split.restart("chromium")
    answer(api, run_id, pause, "yes")
    assert (runs.wait(api, run_id)["status"], desk.orders) == ("completed", ["a"])


@pytest.mark.slow
def test_the_driver_may_die_with_its_chromium_between_runs(split, api, desk):
    assert runs.wait(api, start_orders(api, desk, ["a"]))["status"] == "completed"
    assert split.replicas["browser-worker"][0].kill_chromium(with_driver=True) == 1
    result = runs.wait(api, start_orders(api, desk, ["b"]))
    assert (result["status"], desk.orders) == ("completed", ["a", "b"]), result["failure_reason"]


def test_the_driver_may_die_with_its_chromium_under_a_run(split, api, desk):
    body = [block("human_interaction", "ask"), desk.order()]
    each = block("for_loop", "each", loop_variable_reference="['a', 'b']", loop_blocks=body)
    run_id = agents.start(api, agents.save(api, [desk.enter(), each]))
    for _ in "ab":
        pause = open_pause(api, run_id)
        assert split.replicas["browser-worker"][0].kill_chromium(with_driver=True) == 1
        answer(api, run_id, pause, "yes")
    result = runs.wait(api, run_id)
    assert (result["status"], desk.orders) == ("completed", ["a", "b"]), result["failure_reason"]


def test_a_run_outlives_a_kill_of_everything(split, api, desk):
    items = [f"item{n}" for n in range(6)]
    run_id = start_orders(api, desk, items)
    wait_for(lambda: len(desk.orders) >= 3, "three orders")
    split.restart("everything")

    def look():
        run = api.get(f"/v1/runs/{run_id}").json()
        for pause in run["pauses"]:
            answer(api, run_id, pause, truth_about(desk, pause))
        return run["finished_at"] and run

    result = wait_for(look, "the end", 200)
    assert result["status"] == "completed", result["failure_reason"]
    assert desk.orders == desk.notes == items


@pytest.mark.timeout(2400)
@pytest.mark.parametrize(
    ("count", "long_share"), [(8, 0), pytest.param(200, 0.1, marks=pytest.mark.slow)]
)
def test_chaos_loses_no_run_and_doubles_no_submit(
    split, model_server, desk, new_site, count, long_share
):
    model_server.reset()
    model_server.brain = desk.tracing_brain
    seed = int(os.environ.get("CHAOS_SEED", "1"))
    site_link = split.link_to(desk.site.port)
    place = f"127.0.0.1:{site_link.port}"
    desk.site.url = f"http://{place}"
    faults, chaos = plan(seed, count, long_share), Chaos(split, site_link)
    ponders_s = max(fault.lasts_s for fault in faults) + 2
    customers = Customers(split, desk, new_site(), f"chaos{count}", ponders_s)
    with closing(site_link), customers.at_work(settles_s=240):
        wait_for(lambda: desk.orders, "the first order")
        chaos.inflict(faults)
    kinds = Counter(fault.kind for fault in chaos.done)
    report = {"seed": seed, "faults": kinds} | customers.report()
    print(json.dumps(report, indent=1))

    assert customers.doubled() == []
    assert [job for job in customers.jobs if not job.run] == []
    assert customers.unannounced() == []
    assert customers.unrecorded() == set()
    site_was_away = re.compile(
        rf"{place} didn't load|Nothing answers at {place}|{place}\S* now leads"
    )
    assert [why for why in report["failures"].values() if not site_was_away.search(why)] == []
    for customer in customers.all:  # a request that was sent again made no second run
        assert customer.listed() == {job.run_id for job in customer.jobs}
    assert all(replica.probe("/readyz") == 200 for replica in split.everyone)
