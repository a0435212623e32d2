"""Saving, reading, listing and deleting agents."""

from concurrent.futures import ThreadPoolExecutor

from sqlmodel import select

from gofer_common.tables import AgentVersion, Credential
from tests.api.seeding import NOTHING, agent_file, login
from tests.support.agents import block, parameter, save

FAULTY = """\
title: Faulty
workflow_definition:
  parameters: []
  blocks:
    - block_type: wait
      label: pause
      wait_sec: 1
      continue_on_falure: true
    - block_type: terminate
      label: end
      reason: "{{ pause_outptu }}"
"""


def post(api, document, path="/v1/agents", **params):
    form = "yaml_definition" if isinstance(document, str) else "json_definition"
    return api.post(path, json={form: document}, params=params)


def titles(api, **params):
    return [agent["title"] for agent in api.get("/v1/agents", params=params).json()]


def test_an_update_is_a_new_version_and_the_old_ones_stay(api):
    first = post(api, agent_file(title="One", description="First")).json()
    path = f"/v1/agents/{first['workflow_permanent_id']}"
    second = post(api, agent_file(title="Two"), path).json()

    assert (first["workflow_permanent_id"][:5], first["workflow_id"][:2]) == ("wpid_", "w_")
    assert (second["version"], second["description"]) == (2, None)
    assert api.get(path).json()["workflow_id"] == second["workflow_id"] != first["workflow_id"]
    assert api.get(path, params={"version": 1}).json()["description"] == "First"
    assert api.get(path, params={"version": 3}).status_code == 404
    assert [each["title"] for each in api.get(f"{path}/versions").json()] == ["Two", "One"]
    assert api.get("/v1/workflows").json() == [api.get(path.replace("agents", "workflows")).json()]

    assert api.post(f"{path}/delete").is_success
    assert titles(api) == []
    gone = [api.get(path), post(api, agent_file(), path), api.post(f"{path}/delete")]
    gone.append(api.post("/v1/run/agents", json={"agent_id": first["workflow_permanent_id"]}))
    assert [reply.status_code for reply in gone] == [404] * 4


def test_updates_at_once_each_get_a_version(api):
    path = f"/v1/agents/{save(api, [NOTHING])}"
    with ThreadPoolExecutor(8) as pool:
        saved = list(pool.map(lambda n: post(api, agent_file(title=str(n)), path).json(), range(8)))

    versions = {each["version"]: each["title"] for each in api.get(f"{path}/versions").json()}
    assert versions == {1: "Test"} | {each["version"]: each["title"] for each in saved}
    assert sorted(versions) == list(range(1, 10))
    assert api.get(path).json()["version"] == 9


def test_every_fault_comes_at_once_and_nothing_is_saved(api):
    refused = post(api, FAULTY)

    assert refused.status_code == 422
    field, name = refused.json()["detail"]
    assert (field["line"], name["line"]) == (8, 11)
    assert name["place"] == "workflow_definition.blocks[1].reason"
    assert (name["loc"], name["type"]) == (["body", name["place"]], "invalid_definition")
    assert "continue_on_failure" in field["suggestion"]
    assert "pause_output" in name["suggestion"]
    verdict = post(api, FAULTY, "/v1/agents/check").json()
    assert verdict["valid"] is False
    assert [fault["message"] for fault in verdict["faults"]] == [field["msg"], name["msg"]]
    assert post(api, agent_file(), "/v1/agents/check").json()["valid"] is True
    for body in ({}, {"json_definition": agent_file(), "yaml_definition": FAULTY}):
        assert "one of" in api.post("/v1/agents", json=body).json()["detail"]
    assert titles(api) == []


def test_an_unknown_key_or_a_foreign_folder_saves_with_a_warning(api):
    saved = post(api, agent_file(zebra=1, folder_id="fld_1")).json()
    assert [warning["place"] for warning in saved["warnings"]] == ["zebra", "folder_id"]


def test_the_read_shape_holds_whole_parameters(api):
    inputs = [
        parameter("rows", "json"),
        {"parameter_type": "context", "key": "name", "source_parameter_key": "rows"},
    ]
    stop = block("terminate", "stop", reason="No {{ name }}", parameter_keys=["name"])
    loop = block("for_loop", "each", loop_over_parameter_key="rows", loop_blocks=[stop])
    agent = api.get(f"/v1/agents/{save(api, [loop], inputs)}").json()

    rows, name, *outputs = agent["workflow_definition"]["parameters"]
    [loop] = agent["workflow_definition"]["blocks"]
    [stop] = loop["loop_blocks"]
    assert (rows["workflow_id"], "workflow_parameter_id" in rows) == (agent["workflow_id"], True)
    assert loop["loop_over"] == name["source"] == rows
    assert stop["parameters"] == [name]
    assert outputs == [loop["output_parameter"], stop["output_parameter"]]
    assert [output["key"] for output in outputs] == ["each_output", "stop_output"]
    assert (stop["block_type"], stop["gofer_block_type"]) == ("validation", "terminate")


def test_saving_what_was_read_loses_nothing(api, site):
    call = block("http_request", "call", url=site.url, method="POST", body=[1])
    inside = [call, block("terminate", "stop", reason="No")]
    loop = block("for_loop", "each", loop_over_parameter_key="rows", loop_blocks=inside)
    path = f"/v1/agents/{save(api, [loop], [parameter('rows', 'json')], tags=['a:b'])}"
    saved = post(api, api.get(path).json(), path, if_changed=True).json()
    assert (saved["changed"], saved["warnings"]) == (False, [])


async def test_a_written_secret_is_sealed_once_and_is_no_credential(api, seed, site):
    def document(token):
        headers = {"Authorization": f"Bearer {token}"}
        call = block("http_request", "call", url=site.url, headers=headers)
        return agent_file(call, parameters=[parameter("login", "credential_id")])

    created = post(api, document("hunter2-hunter2"))
    path = f"/v1/agents/{created.json()['agent_id']}"
    pulled = api.get(f"{path}/definition")
    for same in (document("hunter2-hunter2"), pulled.json()):
        assert post(api, same, path, if_changed=True).json()["changed"] is False

    db = seed.platform.db
    [secret] = await db.all(select(Credential).where(Credential.org_id == seed.org_id))
    [version] = await db.all(select(AgentVersion).where(AgentVersion.org_id == seed.org_id))
    assert "hunter2" not in created.text + pulled.text + repr(version)
    assert api.get("/v1/credentials").json() == []
    assert api.get("/v1/credentials", params={"credential_type": "sealed"}).json() == []
    by_id = f"/v1/credentials/{secret.id}"
    replies = [
        api.get(by_id),
        api.post(f"{by_id}/update", json=login()),
        api.post(f"{by_id}/delete"),
        api.post("/v1/run/tasks", json={"prompt": "Go", "credential_ids": [secret.id]}),
        api.post(
            "/v1/run/agents",
            json={"agent_id": version.agent_id, "parameters": {"login": secret.id}},
        ),
    ]
    assert [reply.status_code for reply in replies] == [404, 404, 404, 422, 400]
    assert post(api, document("another-secret"), path, if_changed=True).json()["version"] == 2


def test_agents_are_filtered_and_paged(api):
    folder_id = api.post("/v1/folders", json={"title": "Finance"}).json()["folder_id"]
    save(api, [NOTHING], title="100% invoices", folder_id=folder_id)
    save(api, [NOTHING], [parameter("city", default_value="Köln")], title="Orders", status="draft")
    save(api, [NOTHING], title="Old", is_saved_task=True)

    assert titles(api) == ["Old", "Orders", "100% invoices"]
    for params in (
        {"page": 2, "page_size": 2},
        {"search_key": "%"},
        {"search_key": "FINANCE"},
        {"title": "invoice"},
        {"folder_id": folder_id},
        {"status": "published", "only_workflows": True},
    ):
        assert titles(api, **params) == ["100% invoices"], params
    assert titles(api, search_key="Köln") == titles(api, search_key="city") == ["Orders"]
    assert titles(api, only_saved_tasks=True) == ["Old"]
    assert titles(api, search_key="default_value") == titles(api, only_templates=True) == []
    assert "template" in api.get("/v1/agents", params={"template": True}).json()["detail"]


def test_a_folder_counts_its_agents_and_takes_them_along_only_if_asked(api):
    kept, dropped = (
        api.post("/v1/folders", json={"title": title, "description": "Bills"}).json()["folder_id"]
        for title in ("Kept", "Dropped")
    )
    first = post(api, agent_file(title="First"), folder_id=kept).json()["agent_id"]
    second = save(api, [NOTHING], title="Second")
    moved = api.put(f"/v1/agents/{second}/folder", json={"folder_id": dropped}).json()
    renamed = api.put(f"/v1/folders/{kept}", json={"title": "Renamed"}).json()

    assert (moved["folder_id"], moved["version"]) == (dropped, 1)
    assert (renamed["title"], renamed["description"]) == ("Renamed", "Bills")
    assert post(api, agent_file(title="First"), f"/v1/agents/{first}").json()["folder_id"] == kept
    assert api.get("/v1/folders", params={"search": "name"}).json() == [renamed]
    assert [folder["workflow_count"] for folder in api.get("/v1/folders").json()] == [1, 1]
    assert api.post("/v1/folders", json={"title": " "}).status_code == 422

    api.delete(f"/v1/folders/{kept}")
    api.delete(f"/v1/folders/{dropped}", params={"delete_workflows": True})
    assert [(a["title"], a["folder_id"]) for a in api.get("/v1/agents").json()] == [("First", None)]
    assert api.get("/v1/folders").json() == []


def test_tags_come_from_the_file_or_the_api_and_filter_the_list(api):
    a = save(api, [NOTHING], title="a", tags=["urgent", "env:prod", {"key": "team", "value": "x"}])
    b = save(api, [NOTHING], title="b", tags={"env": "test", "year": 2025})
    save(api, [NOTHING], title="c")

    def tags(agent_id):
        return api.get(f"/v1/agents/{agent_id}").json()["tags"]

    assert titles(api, tags="env:*") == titles(api, tags="env:prod,env:test") == ["b", "a"]
    assert titles(api, tags=["env:*", "urgent"]) == titles(api, tags="prod") == ["a"]
    change = {"tags": [{"key": "env", "value": "test"}], "tags_to_delete": [{"value": "urgent"}]}
    assert api.post(f"/v1/agents/{a}/tags", json=change).is_success
    assert post(api, agent_file(), f"/v1/agents/{a}").json()["tags"] == ["team:x", "env:test"]
    [value] = api.get("/v1/tag-values", params={"key": "env"}).json()
    assert (value["value"], value["workflow_count"]) == ("test", 2)

    api.patch("/v1/tag-values/env/rename", json={"value": "test", "new_value": "qa"})
    api.delete("/v1/tag-keys/year")
    api.delete(f"/v1/agents/{a}/tags/team")
    assert tags(a) == tags(b) == ["env:qa"]
    assert api.get("/v1/tag-keys").json() == [
        {"key": "env", "description": None, "workflow_count": 2}
    ]
    assert post(api, agent_file(tags=[]), f"/v1/agents/{a}").json()["tags"] == []
    for bad in (["a,b"], ["env:"], ["env:a", "env:b"], [1.5], [str(n) for n in range(51)]):
        [fault] = post(api, agent_file(tags=bad)).json()["detail"]
        assert fault["place"] == "tags"
