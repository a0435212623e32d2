"""Saving and running agents, through the public API."""

from tests.support import runs

_OF_DEFINITION = ("finally_block_label", "retry_policy", "error_code_mapping", "browser_settings")
_OF_DEFINITION += ("workflow_system_prompt", "version")


def block(block_type, label, **fields):
    return {"block_type": block_type, "label": label, **fields}


def parameter(key, kind="string", **fields):
    return {"parameter_type": "workflow", "key": key, "workflow_parameter_type": kind, **fields}


def save(api, blocks, parameters=(), **fields):
    definition = {name: fields.pop(name) for name in _OF_DEFINITION if name in fields}
    definition |= {"parameters": list(parameters), "blocks": blocks}
    agent = {"title": "Test", "workflow_definition": definition, **fields}
    response = api.post("/v1/agents", json={"json_definition": agent})
    assert response.is_success, response.text
    return response.json()["workflow_permanent_id"]


def start(api, agent_id, **inputs):
    response = api.post("/v1/run/agents", json={"agent_id": agent_id, "parameters": inputs})
    assert response.is_success, response.text
    return response.json()["run_id"]


def run(api, agent_id, **inputs):
    return runs.wait(api, start(api, agent_id, **inputs))


def complete(api, agent_id, **inputs):
    result = run(api, agent_id, **inputs)
    assert result["status"] == "completed", result["failure_reason"]
    return result
