"""Who goes first."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import agents, runs
from tests.support.agents import block, parameter
from tests.support.stack import Stack, wait_for


class Gate:
    """A page that answers only when the test lets it."""

    def __init__(self, site):
        self.url = f"{site.url}/gate"
        self.arrived, self.inside, self.most_inside = [], 0, 0
        self.permits = threading.Semaphore(0)
        site["/gate"] = self._answer

    def _answer(self, request):
        self.arrived.append(request.query["who"])
        self.inside += 1
        self.most_inside = max(self.most_inside, self.inside)
        self.permits.acquire(timeout=60)
        self.inside -= 1
        return "Through"

    def agent(self, api, kind="http_request", **fields):
        visit = block(kind, "visit", url=self.url + "?who={{ who }}")
        return agents.save(api, [visit], [parameter("who")], **fields)

    def wait_for(self, count):
        wait_for(lambda: len(self.arrived) >= count, f"{count} visits")


@pytest.fixture
def gate(site):
    gate = Gate(site)
    yield gate
    gate.permits.release(1000)


def statuses(api, run_ids):
    return [runs.wait(api, run_id)["status"] for run_id in run_ids]


def test_runs_past_the_quota_queue_in_order_and_past_the_queue_are_refused(new_tenant, gate):
    api = new_tenant(concurrent_runs=2, queued_runs=4)
    agent = gate.agent(api)
    with ThreadPoolExecutor(4) as pool:
        first = list(pool.map(lambda _: agents.start(api, agent, who="first"), range(4)))
    canceled, last = (agents.start(api, agent, who=who) for who in ("canceled", "last"))
    gate.wait_for(2)

    refused = api.post("/v1/run/agents", json={"agent_id": agent, "parameters": {"who": "x"}})
    used = api.get("/v1/quotas").json()["used"]
    ended = api.post(f"/v1/runs/{canceled}/cancel").json()
    for count in (3, 4, 5):
        gate.permits.release()
        gate.wait_for(count)
    gate.permits.release(2)

    assert (refused.status_code, refused.headers["retry-after"]) == (429, "30")
    assert "queued_runs" in refused.json()["detail"]
    assert (used["concurrent_runs"], used["queued_runs"]) == (2, 4)
    assert ended["status"] == "canceled"
    assert statuses(api, [*first, last]) == ["completed"] * 5
    assert (gate.arrived, gate.most_inside) == (["first"] * 4 + ["last"], 2)


def test_a_child_and_a_run_that_awaits_its_turn_take_no_place(new_tenant, gate):
    api = new_tenant(concurrent_runs=2)
    one_by_one = gate.agent(api, run_sequentially=True)
    in_turn = [agents.start(api, one_by_one, who=f"turn{n}") for n in range(3)]
    gate.wait_for(1)
    call = {"workflow_permanent_id": gate.agent(api), "payload": {"who": "child"}}
    parent = agents.start(api, agents.save(api, [block("workflow_trigger", "call", **call)]))

    gate.wait_for(2)
    gate.permits.release(4)

    assert statuses(api, [*in_turn, parent]) == ["completed"] * 4
    assert gate.arrived == ["turn0", "child", "turn1", "turn2"]


def test_runs_hold_no_more_browsers_than_the_quota(new_tenant, gate):
    api = new_tenant(browsers=1)
    agent = gate.agent(api, "goto_url")
    run_ids = [agents.start(api, agent, who=str(n)) for n in range(3)]
    for count in (1, 2, 3):
        gate.wait_for(count)
        assert api.get("/v1/quotas").json()["used"]["browsers"] == 1
        gate.permits.release()

    assert statuses(api, run_ids) == ["completed"] * 3
    assert gate.most_inside == 1


@pytest.mark.slow
def test_a_thousand_runs_of_one_tenant_do_not_starve_anothers_one(tmp_path, new_tenant, gate):
    with Stack(tmp_path / "home", {"GOFER_MAX_SESSIONS": "2"}) as stack:
        busy, modest = new_tenant(stack), new_tenant(stack)
        agent = gate.agent(busy, "goto_url")
        with ThreadPoolExecutor(8) as pool:
            gate.permits.release(10**6)
            list(pool.map(lambda _: agents.start(busy, agent, who="busy"), range(1000)))
        one = agents.start(modest, gate.agent(modest, "goto_url"), who="modest")
        wait_for(lambda: modest.get(f"/v1/runs/{one}").json()["started_at"], "its start")
        ahead = len(gate.arrived)

        assert runs.wait(modest, one)["status"] == "completed"
        assert gate.arrived.index("modest") - ahead <= 8  # while its own Chromium starts
        assert busy.get("/v1/quotas").json()["used"]["queued_runs"] > 500
