"""Parts of Gofer are killed while it submits to a site that counts."""

import random
import re
import threading
import time
from collections import Counter
from contextlib import suppress

import httpx
import pytest

from gofer_cli.hosting import SERVICES
from tests.support import agents, runs
from tests.support.agents import block, parameter
from tests.support.desk import answer, open_pause
from tests.support.model import done
from tests.support.split import SplitStack
from tests.support.stack import wait_for

SERVERS = [f"server:{name}" for name in ("postgres", "temporal", "nats", "minio", "vault")]


@pytest.fixture(scope="module")
def split(tmp_path_factory, model_server):
    env = {"GOFER_MODEL": "scripted", "GOFER_MODEL_BASE_URL": model_server.url}
    with SplitStack(tmp_path_factory.mktemp("split") / "home", env) as stack:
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


@pytest.mark.timeout(1800)
@pytest.mark.parametrize(
    ("count", "victims"),
    [
        (20, ["everything"]),
        pytest.param(
            200, ["everything", *SERVICES, "chromium"] * 3 + SERVERS, marks=pytest.mark.slow
        ),
    ],
)
def test_kills_at_random_points_never_double_a_submit(split, api, desk, count, victims):
    rng = random.Random(count)
    items = [f"item{n}" for n in range(count)]
    kills = dict(zip(rng.sample(range(1, count - 1), len(victims)), victims, strict=True))
    run_id = start_orders(api, desk, items)
    asked = 0

    def look():
        """Answer as a person who checks the site would. Returns the run once it is over."""
        nonlocal asked
        with suppress(httpx.HTTPError):
            run = api.get(f"/v1/runs/{run_id}").raise_for_status().json()
            for pause in run["pauses"]:
                received = desk.notes if "/note" in pause["question"] else desk.orders
                happened = re.search('the item "(.*?)"', pause["question"])[1] in received
                answer(api, run_id, pause, "yes" if happened else "no")
                asked += 1
            return run["finished_at"] and run

    for point, victim in sorted(kills.items()):
        wait_for(lambda point=point: len(desk.orders) >= point or look(), f"item {point}", 180)
        time.sleep(rng.uniform(0, 0.4))
        split.restart(victim)
    result = wait_for(look, "the end", 300)
    assert result["status"] == "completed", result["failure_reason"]
    assert Counter(desk.orders) == Counter(desk.notes) == Counter(items)
    assert asked <= len(victims)
    print(f"{len(victims)} kills, {asked} questions")
