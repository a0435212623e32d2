"""Starting runs and waiting for them, through the public API."""

import json


def start(api, prompt, url=None, **fields):
    response = api.post("/v1/run/tasks", json={"prompt": prompt, "url": url, **fields})
    assert response.is_success, response.text
    return response.json()["run_id"]


def wait(api, run_id):
    with api.stream("GET", f"/v1/runs/{run_id}/events", timeout=120) as stream:
        events = [json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:")]
    return events[-1]["run"]


def run(api, prompt, url=None, **fields):
    return wait(api, start(api, prompt, url, **fields))


def complete(api, prompt, url=None, **fields):
    result = run(api, prompt, url, **fields)
    assert result["status"] == "completed", result["failure_reason"]
    return result


def actions(api, run_id):
    timeline = api.get(f"/v1/runs/{run_id}/timeline").json()
    return [action for entry in timeline for action in entry["block"]["actions"]]
