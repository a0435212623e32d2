import json
import socket

import pytest
import yaml

from gofer_cli.client import agent_files, documents
from tests.api.seeding import NOTHING, agent_file, login
from tests.api.test_agents import FAULTY
from tests.support import agents
from tests.support.agents import block, parameter
from tests.support.site import Response
from tests.support.stack import Stack

REPORT = """\
title: Report
tags: [env:prod]
workflow_definition:
  parameters:
    - parameter_type: workflow
      key: country
      workflow_parameter_type: string
      default_value: NO
  blocks:
    - block_type: terminate
      label: end
      reason: |
        Closed in {{ country }}.
        Sorry.
"""


@pytest.mark.slow
def test_check_needs_no_stack_and_points_at_each_fault(tmp_path):
    (tmp_path / "good.yaml").write_text(REPORT)
    (tmp_path / "bad.yaml").write_text(FAULTY)
    nothing = Stack(tmp_path / "home")

    result = nothing.gofer("agent", "check", "good.yaml", "bad.yaml", "none.yaml", cwd=tmp_path)

    good, field, name, missing = result.stdout.splitlines()
    assert (result.returncode, good) == (3, "good.yaml: ok")
    assert (field.startswith("bad.yaml:8: "), "continue_on_failure" in field) == (True, True)
    assert (name.startswith("bad.yaml:11: "), "pause_output" in name) == (True, True)
    assert "can't be read" in missing
    as_json = nothing.gofer("agent", "check", "good.yaml", "--json", cwd=tmp_path)
    assert (as_json.returncode, json.loads(as_json.stdout)[0]["valid"]) == (0, True)
    assert (
        "workflow_definition" in json.loads(nothing.gofer("agent", "schema").stdout)["properties"]
    )
    assert not nothing.home.exists()


@pytest.mark.slow
def test_push_makes_a_version_only_of_a_change_and_pull_pushes_back(gofer, tmp_path):
    def push(text, *options):
        (tmp_path / "agent.yaml").write_text(text)
        saved = json.loads(gofer("agent", "push", "agent.yaml", "--json", *options).stdout)
        return saved["agent_id"], saved["version"]

    agent_id, _ = push(REPORT)
    pulled = gofer("agent", "pull", "Report").stdout

    assert "      reason: |\n        Closed in" in pulled
    assert yaml.safe_load(pulled)["tags"] == ["env:prod"]
    assert push(pulled) == push(gofer("agent", "pull", agent_id, "--json").stdout) == (agent_id, 1)
    assert push(REPORT.replace("Sorry", "Bye")) == (agent_id, 2)
    assert push(REPORT.replace("Report", "Renamed"), "--id", agent_id) == (agent_id, 3)
    [_, row] = gofer("agent", "list", "--tag", "env:*").stdout.splitlines()
    assert row.split() == [agent_id, "3", "Renamed", "country", "env:prod"]
    assert gofer("agent", "delete", "Renamed").returncode == 0
    assert gofer("agent", "list", "--json").stdout == "[]\n"


def test_pulled_yaml_reads_back_the_same(tmp_path):
    texts = ["no", "007", "1.10", "1.5e3", "tRUE", "nULL", "~", "", " a\n b \n\n", "a: b #c", "<<"]
    texts += ["{{ x }}", "\x1b[2J\u202e", "a\tb\r\n", "é\x85😀", "2024-01-31", "word " * 50]
    values = [*texts, 1e-7, 1e22, 2.0, 10**30, True, None, {}, []]
    document = {"values": values, "keys": dict.fromkeys(texts, 1)}
    written = agent_files.as_yaml(document)
    (tmp_path / "pulled.yaml").write_text(written)

    assert repr(documents.read_mapping(tmp_path / "pulled.yaml", "It")[0]) == repr(document)
    assert "\x1b" not in written


def test_run_takes_inputs_from_options_and_files(gofer, api, site, tmp_path):
    site["POST /apply"] = Response('{"id": 7}', headers={"Content-Type": "application/json"})
    kinds = {"release": "string", "handle": "string", "count": "integer", "rows": "json"}
    kinds |= {"cv": "file_url", "login": "credential_id"}
    body = {key: f"{{{{ {key} | json }}}}" for key in kinds if key != "login"}
    post = block("http_request", "post", method="POST", url=f"{site.url}/apply", body=body)
    document = agent_file(post, parameters=[parameter(*each) for each in kinds.items()])
    (tmp_path / "agent.json").write_text(json.dumps(document))
    (tmp_path / "rows.json").write_text('[{"a": 1}]')
    (tmp_path / "in").mkdir()
    (tmp_path / "in/cv.txt").write_text("Ten years of it")
    (tmp_path / "in/puts.yaml").write_text("release: 1.10\ncount: 1\ncv: '@cv.txt'\nlogin: portal")
    credential_id = api.post("/v1/credentials", json=login()).json()["credential_id"]
    pairs = ("-i", "count=2", "-i", "rows=@rows.json", "--input", "handle=@ada=1")

    result = gofer("agent", "run", "agent.json", "--inputs", "in/puts.yaml", *pairs, "--json")

    assert result.returncode == 0, result.stderr
    assert "▸ post http_request" in result.stderr
    [sent] = [json.loads(request.body) for request in site.received("/apply")]
    upload = api.get(f"/v1/artifacts/{sent.pop('cv').rpartition('/')[2]}/content")
    assert upload.text == "Ten years of it"
    assert sent == {"release": "1.10", "handle": "@ada=1", "count": 2, "rows": [{"a": 1}]}
    run = json.loads(result.stdout)
    assert run["run_request"]["parameters"]["login"] == credential_id
    saved = json.loads((tmp_path / "gofer-out" / run["run_id"] / "output.json").read_text())
    assert saved["post_output"]["body"] == {"id": 7}


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["Count", "-i", "count=1.5", "-i", "cuont=1"], ["Input count:", "Did you mean count?"]),
        (["Count", "-i", "count=1", "-i", "count=2"], ["given twice"]),
        (["Count", "--inputs", "twice.json"], ["twice.json:2: count is given twice"]),
        (["Count", "--inputs", "thousand.yaml"], ["Input count: it must be a whole number"]),
        (["Count", "-i", "cv=@none.pdf"], ["none.pdf can't be read"]),
        (["Count", "-i", "cv=twice.json"], ["write @twice.json"]),
        (["faulty.yaml"], ["faulty.yaml:8: ", "faulty.yaml:11: "]),
        (["Twin"], ["Several agents"]),
        (["Nobody"], ["no agent"]),
    ],
)
def test_what_is_invalid_exits_3_and_starts_no_run(gofer, api, tmp_path, arguments, named):
    inputs = [parameter("count", "integer"), parameter("cv", "file_url")]
    for title in ("Count", "Twin", "Twin"):
        agents.save(api, [NOTHING], inputs, title=title)
    (tmp_path / "faulty.yaml").write_text(FAULTY)
    (tmp_path / "thousand.yaml").write_text("count: 1.000")
    (tmp_path / "twice.json").write_text('{"count": 1,\n"count": 2}')

    result = gofer("agent", "run", *arguments)

    assert (result.returncode, result.stdout) == (3, "")
    assert all(text in result.stderr for text in named), result.stderr
    assert api.get("/v1/runs").json() == []


def test_a_gofer_that_doesnt_answer_exits_4(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        remote = {"GOFER_BASE_URL": url, "GOFER_API_KEY": "key"}
        result = Stack(tmp_path / "home").gofer("runs", "watch", "wr_1", env=remote)
    assert (result.returncode, "doesn't answer" in result.stderr) == (4, True)
