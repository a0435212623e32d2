import json

import pytest

from tests.support.stack import error_of


@pytest.mark.slow
def test_an_organizations_life_by_the_command_line(stack, model):
    model.brain = lambda view: {"ok": True}
    key = json.loads(stack.gofer("org", "create", "Acme/EU").stdout)["api_key"]

    def gofer(*args, **options):
        result = stack.gofer(*args, env={"GOFER_API_KEY": key}, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    gofer("quotas", "--org", "Acme/EU", "concurrent-runs=7", "storage_mb=none")
    assert json.loads(gofer("quotas", "--json"))["quotas"]["concurrent_runs"] == 7
    assert "runz" in error_of(stack.gofer("quotas", "--org", "Acme/EU", "runz=1"), 3)
    own = gofer(
        "models", "add", "Ours", "large", "--base-url", model.url, "--default", input="sk-1"
    )
    with stack.client(key) as api:
        api.post("/v1/model/test").raise_for_status()
    assert "Ours" in gofer("models", "list")
    gofer("models", "remove", own.strip())
    assert "Acme/EU,0,0.0,1,110," in gofer("usage")
    assert "Acme/EU" in gofer("usage", "--all", "--since", "2020-01-01")
    assert json.loads(gofer("audit", "--json"))[0]["action"] == "delete_custom_llm"
    second = json.loads(gofer("org", "keys", "Acme/EU", "--new"))["api_key"]
    ids = [each["api_key_id"] for each in json.loads(gofer("org", "keys", "Acme/EU", "--json"))]
    gofer("org", "keys", "Acme/EU", "--revoke", ids[1])
    with stack.client(second) as revoked:
        assert revoked.get("/v1/runs").status_code == 403
    assert "Acme/EU" in gofer("org", "list", "--json")
    assert stack.gofer("org", "delete", "Acme/EU", input="n").returncode == 1
    gofer("org", "delete", "Acme/EU", "--yes")
    assert stack.gofer("runs", "list", env={"GOFER_API_KEY": key}).returncode
