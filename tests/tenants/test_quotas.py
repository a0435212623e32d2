import csv
import io

import pytest

from tests.api.seeding import NOTHING
from tests.support import agents, runs
from tests.support.agents import block
from tests.support.model import stop

ASK = block("text_prompt", "ask", prompt="Greet")


def refusal(reply, quota):
    assert reply.status_code == 429, reply.text
    assert quota in reply.json()["detail"]
    return int(reply.headers["retry-after"])


def upload(api, size):
    return api.post("/v1/upload_file", files={"file": ("a.bin", b"a" * size)})


def test_requests_past_the_rate_are_refused_for_that_tenant_alone(new_tenant):
    api, other = new_tenant(requests_per_minute=3), new_tenant()

    replies = [api.get("/v1/runs") for _ in range(4)]

    assert [reply.status_code for reply in replies[:3]] == [200] * 3
    assert 1 <= refusal(replies[3], "requests_per_minute") <= 20
    assert other.get("/v1/runs").status_code == 200


def test_full_storage_refuses_uploads_and_runs_until_something_is_deleted(new_tenant):
    api = new_tenant(storage_mb=1)
    request = {"agent_id": agents.save(api, [NOTHING])}
    assert upload(api, 1024 * 1024).status_code == 200

    refusal(upload(api, 1), "storage_mb")
    refusal(api.post("/v1/run/agents", json=request), "storage_mb")
    [stored] = api.get("/v1/uploads").json()
    api.delete(f"/v1/uploads/{stored['artifact_id']}").raise_for_status()

    assert api.get("/v1/quotas").json()["used"]["storage_mb"] == 0
    assert api.post("/v1/run/agents", json=request).status_code == 200


def test_a_picture_that_actions_share_counts_once(new_tenant, site, model):
    site["/"] = "".join(f"<input aria-label={name}>" for name in "abcdef") + "Filled"
    fills = lambda view: [view.do("fill", name, text="x") for name in "abcdef"]  # noqa: E731
    model.brain = lambda view: stop("Enough") if len(model.views) > 1 else fills(view)
    api = new_tenant()

    files = api.get(f"/v1/runs/{runs.run(api, 'Fill in x', site.url)['run_id']}/artifacts").json()

    sizes = {file["uri"]: file["file_size"] for file in files}
    assert api.get("/v1/quotas").json()["used"]["storage_mb"] == pytest.approx(
        sum(sizes.values()) / 2**20
    )


def test_sessions_past_the_quota_are_refused(new_tenant):
    api = new_tenant(sessions=1)
    session = api.post("/v1/browser_sessions").json()["browser_session_id"]

    refusal(api.post("/v1/browser_sessions"), "sessions")

    api.post(f"/v1/browser_sessions/{session}/close").raise_for_status()


def test_spend_is_exported_outlives_its_run_and_counts_against_the_quota(new_tenant, stack, model):
    model.brain = lambda view: {"answer": "Hi"}
    api = new_tenant(name=f"=SUM({id(model.views)})", monthly_spend_usd=0.0002)
    agent = agents.save(api, [ASK])
    run = agents.complete(api, agent)
    api.delete(f"/v1/runs/{run['run_id']}").raise_for_status()

    refusal(api.post("/v1/run/agents", json={"agent_id": agent}), "monthly_spend_usd")
    [day] = api.get("/v1/usage/export").json()
    assert (day["runs"], day["model_calls"], day["tokens"], day["own_cost_usd"]) == (1, 1, 110, 0)
    assert day["run_seconds"] > 0
    assert day in stack.operator("GET", "/operator/usage")
    [row] = csv.DictReader(io.StringIO(api.get("/v1/usage/export?format=csv").text))
    assert row["organization"] == f"'{api.name}"
    assert api.get("/v1/usage/export?until=2020-01-01").json() == []


def test_a_quota_that_is_left_out_stays(new_tenant, stack):
    api = new_tenant(sessions=3, storage_mb=5)
    quotas = stack.set_quotas(api.name, storage_mb=None)["quotas"]
    assert (quotas["sessions"], quotas["storage_mb"], quotas["concurrent_runs"]) == (3, None, 50)
