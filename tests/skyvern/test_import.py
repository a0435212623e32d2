"""`gofer import`, from exported files, from a stand-in for a Skyvern server, and from Gofer."""

import json
import zipfile
from datetime import UTC, datetime, timedelta

import pytest

from gofer_cli.moving import files
from tests.api.seeding import NOTHING, login
from tests.support import agents
from tests.support.agents import block, parameter
from tests.support.site import Response

STAMPS = {"workflow_id": "w_1", "created_at": "2026-01-01T00:00:00", "modified_at": "2026-01-01"}
YAML = """title: Prices
workflow_definition:
  parameters:
    - {parameter_type: workflow, key: plan, workflow_parameter_type: string, default_value: 1.10}
  blocks:
    - block_type: extraction
      label: read prices
      data_extraction_goal: The price of {{ plan }}
      data_schema: {type: object, properties: {link: {type: url}, count: {type: int}}}
"""


@pytest.fixture
def bring(stack, api):
    def bring(*arguments, key="their-key", code=0):
        keys = {"GOFER_API_KEY": api.headers["x-api-key"], "SKYVERN_API_KEY": key}
        ended = stack.gofer("import", *arguments, "--json", env=keys)
        assert ended.returncode == code, ended.stdout + ended.stderr
        report = json.loads(ended.stdout or "[]")
        return {each["title"] or each["source"]: each for each in report} or ended.stderr

    return bring


def outcomes(report):
    return {title: each["outcome"] for title, each in report.items()}


def definition(api, entry):
    return api.get(f"/v1/agents/{entry['agent_id']}/definition").json()


def agent(title, *blocks, parameters=(), **fields):
    inside = {"parameters": list(parameters), "blocks": list(blocks)}
    return {"title": title, "workflow_definition": inside, **fields}


def as_read(number, title, blocks, parameters=(), **fields):
    """The shape of Skyvern's replies, with whole parameters in place of their keys."""
    declared = {
        each["key"]: each | STAMPS | {f"{each['parameter_type']}_parameter_id": "p_1"}
        for each in parameters
    }
    for each in blocks:
        output = {"parameter_type": "output", "key": f"{each['label']}_output", **STAMPS}
        each["output_parameter"] = declared[output["key"]] = output | {"output_parameter_id": "o"}
        each["parameters"] = [declared[key] for key in each.pop("parameter_keys", [])]
    ids = {"workflow_permanent_id": f"wpid_{number}", "organization_id": "o_1", "version": 3}
    return agent(title, *blocks, parameters=declared.values(), **ids, **STAMPS, **fields)


def serve(site, path, rows, wrapped=None):
    def answer(request):
        if request.headers.get("x-api-key") != "their-key":
            return Response('{"detail": "Invalid credentials"}', 403)
        page = rows[int(request.query["page"]) - 1 :][:1]  # fewer than were asked for
        return Response(json.dumps({wrapped: page} if wrapped else page))

    site[f"/v1{path}"] = answer


def test_a_servers_agents_arrive_linked_filed_and_with_their_schedules_off(api, site, bring):
    portal = {"parameter_type": "credential", "key": "login", "credential_id": "cred_77"}
    site["/who"], asking = (
        "",
        {"url": f"{site.url}/who", "headers": {"who": "{{ login.username }}"}},
    )
    check = block("http_request", "check", **asking, parameter_keys=["login"])
    call = block("workflow_trigger", "call", workflow_permanent_id="wpid_1")
    child = as_read(1, "Child", [check], [portal], folder_id="fld_1", browser_profile_id="bp_1")
    serve(site, "/agents", [child, as_read(2, "Parent", [call], proxy_location="RESIDENTIAL")])
    serve(site, "/folders", [{"folder_id": "fld_1", "title": "Bills"}])
    theirs = {"credential_id": "cred_77", "name": "My portal", "credential_type": "password"}
    serve(site, "/credentials", [theirs | {"credential": {"username": "ada"}}])
    hourly = {"workflow_schedule_id": "wfs_1", "workflow_permanent_id": "wpid_2", "enabled": True}
    hourly |= {"timezone": "UTC", "interval_seconds": 3600, "first_fire_at": "2026-01-01T00:17:00"}
    serve(site, "/schedules", [hourly], "schedules")
    site["/v1/agents/wpid_1/tags"] = Response('{"tags": [{"key": "env", "value": "prod"}]}')

    report = bring("--from-url", f"{site.url}/v1/")

    assert outcomes(report) == {"Parent": "added", "Child": "added"}
    attention = " ".join(report["Child"]["attention"])
    assert "gofer credentials add 'My portal' --username ada" in attention
    assert "start signed out" in attention
    [folder] = api.get("/v1/folders").json()
    saved = definition(api, report["Child"])
    assert (folder["title"], saved["folder_id"]) == ("Bills", folder["folder_id"])
    assert saved["tags"] == ["env:prod", "imported-from:wpid_1"]

    assert "no credential 'My portal'" in json.dumps(agents.run(api, report["Child"]["agent_id"]))
    api.post("/v1/credentials", json=login() | {"name": "My portal", "origins": [site.url]})
    agents.complete(api, report["Parent"]["agent_id"])
    assert [request.headers["who"] for request in site.received("/who", "GET")] == ["ada"]

    assert outcomes(bring("--from-url", site.url)) == {"Parent": "kept", "Child": "kept"}
    [schedule] = api.get("/v1/schedules").json()["schedules"]
    assert (schedule["enabled"], schedule["first_fire_at"][14:19]) == (False, "17:00")
    assert len(api.get("/v1/agents").json()) == 2
    assert {request.method for request in site.requests} == {"GET"}


@pytest.mark.slow
def test_files_import_or_are_refused_by_line_and_edits_survive(api, bring, tmp_path):
    keys = {"aws_access_key_id": "AKIA1", "aws_secret_access_key": "skyvern_enc:abc"}
    upload = agent("Upload", block("file_upload", "up", s3_bucket="bills", **keys))
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("export/Shop/prices.YAML", YAML)
        archive.writestr("export/upload.json", json.dumps(upload))
        archive.writestr(
            "export/broken.yaml", YAML.replace("plan }}", "plam }}").replace("Pr", "R")
        )
        archive.writestr("__MACOSX/export/._upload.json", b"\0\5")
    (tmp_path / "steps.yml").write_text("- {block_type: wait, label: rest, wait_sec: 1}")
    expected = {"Prices": "added", "Upload": "added", "Rices": "refused", "steps": "added"}

    assert outcomes(bring(tmp_path, "--dry-run", code=3)) == expected
    assert api.get("/v1/agents").json() == api.get("/v1/folders").json() == []
    report = bring(tmp_path, code=3)

    assert outcomes(report) == expected
    assert report["Rices"]["reasons"][0].startswith("Line 8:")
    assert "up aws_secret_access_key' --secret" in report["Upload"]["attention"][0]
    assert [each["title"] for each in api.get("/v1/folders").json()] == ["Shop"]
    saved = definition(api, report["Prices"])
    [plan], [read] = (saved["workflow_definition"][part] for part in ("parameters", "blocks"))
    assert (plan["default_value"], read["label"]) == ("1.10", "read_prices")
    assert read["data_schema"]["properties"] == {
        "link": {"type": "string", "description": "(url)"},
        "count": {"type": "integer"},
    }

    edited = {"json_definition": saved | {"title": "Mine"}}
    api.post(f"/v1/agents/{report['Prices']['agent_id']}", json=edited)
    assert bring(tmp_path, code=3)["Prices"]["outcome"] == "kept"
    assert definition(api, report["Prices"])["title"] == "Mine"
    again = outcomes(bring(tmp_path, "--update", code=3))
    assert again == {"Prices": "updated", "Upload": "kept", "Rices": "refused", "steps": "kept"}
    assert len(api.get("/v1/agents").json()) == 3


@pytest.mark.slow
def test_from_another_gofer(stack, api, site, bring):
    key = stack.new_org()
    with stack.client(key) as other:
        theirs = other.post("/v1/credentials", json=login()).json()["credential_id"]
        token = {"Authorization": "Bearer hunter2hunter2"}
        blocks = [
            block("http_request", "get", url=site.url, method="POST", body=[1], headers=token),
            block("terminate", "end", reason="Done"),
        ]
        inputs = [parameter("login", "credential_id", default_value=theirs)]
        old_id = agents.save(other, blocks, inputs)
        later = (datetime.now(UTC) + timedelta(1)).isoformat()
        timing = {"timezone": "UTC", "run_at": later, "parameters": {"login": theirs}}
        other.post(f"/v1/agents/{old_id}/schedules", json=timing)

    assert "refused the key" in bring("--from-url", stack.base_url, key="wrong", code=3)
    first = bring("--from-url", stack.base_url, key=key)["Test"]
    assert "needs a credential" in " ".join(first["attention"])
    ours = api.post("/v1/credentials", json=login()).json()["credential_id"]
    saved = definition(api, bring("--from-url", stack.base_url, "--update", key=key)["Test"])

    inside = saved["workflow_definition"]
    assert inside["parameters"][0]["default_value"] == ours
    assert (inside["blocks"][0]["body"], inside["blocks"][1]) == ([1], blocks[1])
    [schedule] = api.get("/v1/schedules").json()["schedules"]
    assert (schedule["enabled"], schedule["parameters"]) == (False, {"login": ours})

    name = inside["parameters"][1]["credential_id"].strip('{} "')
    secret = {"credential_type": "secret", "credential": {"secret_value": "Bearer new-token"}}
    api.post("/v1/credentials", json={"name": name, "origins": [site.url], **secret})
    agents.run(api, first["agent_id"])
    assert site.received("/")[0].headers["authorization"].endswith("Bearer new-token")


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.yaml", YAML.replace("\n", "\r\n").encode("utf-16"), "Prices"),
        ("a.json", json.dumps([agent("A", NOTHING), agent("B", NOTHING)]).encode(), "A B"),
        ("a.yaml", "title: Caf\xe9".encode("latin-1"), "not UTF-8"),
        ("a.json", b'{"name": "left-pad"}', "holds no agent"),
        ("a.json", b'{"title": "A",\n', "Line 2"),
        ("a.json", b" " * 600_000, "larger than the limit"),
        ("a.zip", b"PK\3\4 cut short", "no whole ZIP"),
    ],
    ids=range(7),
)
def test_a_file_is_read_or_its_fault_named(tmp_path, name, content, said):
    (tmp_path / name).write_bytes(content)
    items = files.read([tmp_path / name])
    assert said in " ".join(item.title or item.reasons[0] for item in items)
