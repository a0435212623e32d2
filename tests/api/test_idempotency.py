"""A request that is sent again starts no second run."""

import json
from concurrent.futures import ThreadPoolExecutor

from tests.api.seeding import agent_file
from tests.support import runs


def keyed(key):
    return {"Idempotency-Key": key}


def test_the_same_key_and_request_give_the_same_run(stack, api):
    agent_id = api.post("/v1/agents", json={"json_definition": agent_file()}).json()["agent_id"]
    body = {"agent_id": agent_id, "title": "March"}

    with ThreadPoolExecutor(8) as pool:
        send = lambda _: api.post("/v1/run/agents", json=body, headers=keyed("march"))  # noqa: E731
        replies = list(pool.map(send, range(8)))

    [run_id] = {reply.json()["run_id"] for reply in replies}
    assert sum("idempotent-replayed" in reply.headers for reply in replies) == 7
    runs.wait(api, run_id)
    # It holds though the request could no longer be carried out, and however it is written.
    api.post(f"/v1/agents/{agent_id}/delete").raise_for_status()
    respelled = json.dumps(dict(reversed(body.items())), indent=1)
    headers = keyed("march") | {"content-type": "application/json"}
    again = api.post("/v1/run/workflows", content=respelled, headers=headers).json()
    assert (again["run_id"], again["status"]) == (run_id, "completed")

    for path, other in (("agents", body | {"title": "April"}), ("tasks", {"prompt": "Go"})):
        refused = api.post(f"/v1/run/{path}", json=other, headers=keyed("march"))
        assert refused.status_code == 422
        assert f"started {run_id}, with a different request" in refused.json()["detail"]
    assert len(api.get("/v1/runs").json()) == 1

    elsewhere = keyed("march") | {"x-api-key": stack.new_org()}
    assert api.post("/v1/run/agents", json=body, headers=elsewhere).status_code == 404


def test_a_refused_request_leaves_its_key_free_and_a_retry_has_its_own(api):
    def trial(key, **fields):
        body = {"agent": {"json_definition": agent_file()}, **fields}
        return api.post("/v1/run/blocks", json=body, headers=keyed(key))

    assert trial("k" * 256).status_code == 422
    assert trial("k", first="nowhere").status_code == 400
    first = runs.wait(api, trial("k").json()["run_id"])["run_id"]

    path = f"/v1/agents/runs/{first}/retry"
    [second] = {api.post(path, headers=keyed("again")).json()["run_id"] for _ in range(2)}
    assert [run["run_id"] for run in api.get("/v1/runs").json()] == [second, first]


def test_every_route_that_starts_a_run_takes_a_key(anonymous):
    starting = {
        path: names
        for path, operations in anonymous.get("/openapi.json").json()["paths"].items()
        for names in [{each["name"] for each in operations.get("post", {}).get("parameters", ())}]
        if "traceparent" in names
    }
    assert len(starting) >= 7
    assert [path for path, names in starting.items() if "idempotency-key" not in names] == []
