"""The scripted model has no known price, and each of its calls uses 110 tokens."""

import json
import re
from pathlib import Path

import pytest

from tests.support import agents, runs
from tests.support.agents import block, parameter
from tests.support.model import done
from tests.support.site import attachment
from tests.support.stack import error_of

ROOT = Path(__file__).parents[2]
ASK = block("text_prompt", "ask", prompt="Say something about {{ current_value }}")


@pytest.fixture
def api(stack):
    """An organization for each test."""
    with stack.client(stack.new_org()) as client:
        yield client


def loop(*body, **fields):
    return block("for_loop", "each", loop_over_parameter_key="items", loop_blocks=body, **fields)


def at_cap(result, *words):
    assert (result["status"], result["failure_category"]) == ("failed", "budget"), result
    assert all(word in result["failure_reason"] for word in words), result["failure_reason"]


def test_at_a_cap_nothing_retries_or_classifies_and_what_was_done_is_kept(api, site, model):
    site["/"] = '<a href="/invoice">Invoice</a>'
    site["/invoice"] = attachment("invoice.pdf", b"%PDF-1")
    model.brain = lambda view: [view.do("download", "Invoice")] if view.page else {"answer": "Hi"}
    fetch = block("navigation", "fetch", url=site.url, navigation_goal="Get it", max_retries=3)
    blocks = [
        block("text_prompt", "first", prompt="Greet"),
        fetch | {"continue_on_failure": True},
        block("http_request", "after", method="POST", url=f"{site.url}/after"),
    ]
    agent = agents.save(
        api,
        blocks,
        budget={"max_tokens": 200, "max_model_calls": 1},
        error_code_mapping={"any": "Anything at all"},
        retry_policy={"retry_on": [{"status": "failed"}], "max_retries": 3},
    )

    request = {"agent_id": agent, "budget": {"max_model_calls": 50}}
    result = runs.wait(api, api.post("/v1/run/agents", json=request).json()["run_id"])

    at_cap(result, "cap of 200 tokens", "budget.max_tokens")
    assert (len(model.views), result["attempt"]) == (2, 1)
    assert result["output"]["first_output"] == {"llm_response": "Hi"}
    assert [file["filename"] for file in result["downloaded_files"]] == ["invoice.pdf"]
    assert not site.posted("/after")


@pytest.mark.parametrize(
    "budget",
    [
        {"max_cost_usd": 0.0006},
        pytest.param({"max_tokens": 300}, marks=pytest.mark.slow),
        pytest.param({"max_model_calls": 3}, marks=pytest.mark.slow),
    ],
)
def test_parallel_items_stop_where_serial_ones_would(api, model, budget):
    model.brain = lambda view: {"answer": "Hi"}
    each = loop(ASK, max_parallel=6, next_loop_on_failure=True)
    agent = agents.save(api, [each], [parameter("items", "json")], budget=budget)

    result = agents.run(api, agent, items=list(range(30)))

    at_cap(result, *budget)
    assert len(model.views) == 3
    assert json.dumps(result["output"]["each_output"]).count('"llm_response": "Hi"') == 3
    assert len(api.get(f"/v1/runs/{result['run_id']}/timeline").json()[0]["children"]) <= 9


def test_triggered_runs_spend_their_parents_budget(api, model):
    model.brain = lambda view: {"answer": "Hi"}
    child = agents.save(api, [ASK | {"prompt": "Greet"}], budget={"max_model_calls": 100})
    trigger = block("workflow_trigger", "child", workflow_permanent_id=child)
    each = loop(trigger, max_parallel=2, next_loop_on_failure=True)
    parent = agents.save(api, [each], [parameter("items", "json")], budget={"max_model_calls": 2})

    result = agents.run(api, parent, items=list(range(8)))

    at_cap(result, f"Run {result['run_id']} reached its cap of 2 model calls")
    assert len(model.views) == 2


def test_at_an_organizations_money_cap_replays_still_work(api, stack, site, model, form):
    runs.complete(api, form.goal, site.url)
    caps = api.patch("/v1/budget", json={"month": {"max_cost_usd": 0.0004}}).json()["caps"]
    assert [cap["used"] for cap in caps if cap["measure"] == "tokens"] == [220, 220]

    assert runs.complete(api, form.goal, site.url)["mode"] == "replay"
    live = runs.run(api, form.goal, site.url, disable_cache=True, budget={"max_cost_usd": 500})

    at_cap(live, "$0.0004 a month", "gofer budget set month --max-cost")
    assert (len(model.views), len(form.posts)) == (2, 2)
    with stack.client(stack.new_org()) as other:
        assert {cap["used"] for cap in other.get("/v1/budget").json()["caps"]} == {0}


def test_an_organizations_minutes_end_a_run_that_needs_no_model(api):
    api.patch("/v1/budget", json={"day": {"max_minutes": 0.005}})
    agent = agents.save(api, [block("wait", "nap", wait_sec=600)])
    at_cap(agents.run(api, agent), "day.max_minutes")


def test_an_organization_cannot_raise_its_ceiling(api):
    refused = api.patch("/v1/budget", json={"day": {"max_cost_usd": 101}})
    assert refused.status_code == 422
    assert "day.max_cost_usd can be at most 100" in refused.text
    assert api.patch("/operator/organizations/default/budget", json={}).status_code == 403
    for budget in ({"max_tokens": -1}, {"max_dollars": 1}):
        assert api.post("/v1/run/tasks", json={"prompt": "x", "budget": budget}).status_code == 422


@pytest.mark.slow
def test_caps_by_the_command_line(stack, site, model, tmp_path):
    key = json.loads(stack.gofer("org", "create", "Thrifty/1").stdout)["api_key"]

    def run(*args):
        return stack.gofer(*args, env={"GOFER_API_KEY": key}, cwd=tmp_path)

    def daily_cost(*args):
        cap = json.loads(run("budget", *args, "--json").stdout)[0]
        return cap["limit"], cap["set_by"]

    assert "at most 100" in error_of(run("budget", "set", "day", "--max-cost", 200), 3)
    assert daily_cost("set", "day", "--max-cost", 300, "--org", "Thrifty/1") == (300, "operator")
    assert daily_cost("set", "day", "--max-cost", 200) == (200, "organization")
    assert daily_cost("reset", "day", "--org", "Thrifty/1") == (100, "operator")
    assert "100.00" in run("budget", "show").stdout

    site["/"] = "Hello"
    model.brain = lambda view: done("Not on the page")
    capped = run("run", "Read it", "--url", site.url, "--max-calls", 1, "--max-minutes", 5)
    assert "cap of 1 model calls" in capped.stderr
    assert len(model.views) == 1


def test_every_category_of_failure_is_documented():
    named = re.compile(
        r'(?:failure_category=|^    category = |_fail(?:ed)?\(|_reject\()"(\w+)"', re.M
    )
    files = [*ROOT.glob("services/orchestrator/**/*.py"), *ROOT.glob("libs/common/**/*.py")]
    categories = {name for file in files for name in named.findall(file.read_text())}
    documented = set(re.findall(r"`(\w+)`", (ROOT / "docs/failures.md").read_text()))
    assert "budget" in categories
    assert not categories - documented
