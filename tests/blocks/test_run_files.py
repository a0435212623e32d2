import re

import pytest

from tests.support import agents, runs
from tests.support.agents import block, parameter
from tests.support.desk import Desk
from tests.support.site import attachment

INPUTS = [parameter("numbers", "json"), parameter("customer", default_value="a")]


@pytest.fixture
def desk(site, model):
    """Each download has new bytes and a new token, as a portal's has."""
    site["/list"] = lambda _: "".join(
        f"<li><a href='/pdf?n={n}&token={len(site.requests)}'>No {n}</a>" for n in range(1, 4)
    )
    site["/pdf"] = lambda r: attachment(f"{r.query['n']}.pdf", b"%PDF " + r.query["token"].encode())
    model.brain = lambda v: [v.do("download", re.search(r"Get (No \d)", v.history)[1])]
    return Desk(site)


def save(api, desk, in_loop=(), after=(), **fields):
    goal = {"url": f"{desk.site.url}/list", "navigation_goal": "Get No {{ current_value }}"}
    body = [block("file_download", "fetch", only_new=True, **goal, **fields), *in_loop]
    each = block("for_loop", "each", loop_variable_reference="numbers", loop_blocks=body)
    return agents.save(api, [each, *after], INPUTS)


def brought(api, agent, *numbers, **inputs):
    files = agents.run(api, agent, numbers=numbers, **inputs)["downloaded_files"]
    return [file["filename"] for file in files]


def test_a_later_run_brings_only_the_new_files_of_its_own_account(api, desk):
    agent = save(api, desk)
    assert brought(api, agent, 1, 2) == ["1.pdf", "2.pdf"]
    assert brought(api, agent, 1, 2, 3) == ["3.pdf"]
    assert brought(api, agent, 1, customer="b") == ["1.pdf"]


def test_a_file_comes_again_until_its_items_later_blocks_succeed(api, desk):
    agent = save(api, desk, [desk.note("send", "{{ current_value }}")])
    desk.broken = {"2"}
    assert brought(api, agent, 1, 2) == ["1.pdf", "2.pdf"]
    desk.broken = set()
    assert [brought(api, agent, 1, 2) for _ in range(2)] == [["2.pdf"], []]


def test_a_failure_after_the_loop_brings_every_file_again(api, site, desk):
    agent = save(api, desk, after=[desk.note("send", "all")], document_key="{{ current_value }}")
    desk.broken = {"all"}
    assert brought(api, agent, 1) == ["1.pdf"]
    desk.broken = set()
    assert [brought(api, agent, 1) for _ in range(2)] == [["1.pdf"], []]
    assert len(site.received("/pdf", "GET")) == 2


def test_a_name_that_names_no_document_is_told_apart_by_its_bytes(api, site, model):
    site["/"] = "<a href=/latest>Get</a>"
    model.brain = lambda view: [view.do("download", "Get")]
    fetch = block("file_download", "fetch", url=site.url, navigation_goal="Get", only_new=True)
    agent, counts = agents.save(api, [fetch]), []
    for content in (b"%PDF March", b"%PDF March", b"%PDF April"):
        site["/latest"] = attachment("statement.pdf", content)
        counts.append(len(agents.complete(api, agent)["downloaded_files"]))
    assert counts == [1, 0, 1]


@pytest.mark.parametrize("content", [b'{"error": "expired"}', b"<script>location = '/in'</script>"])
def test_what_is_no_pdf_is_no_download(api, site, model, content):
    site["/"], site["/file"] = "<a href=/file>Get</a>", attachment("invoice.pdf", content)
    model.brain = lambda view: [view.do("download", "Get")]
    fetch = block(
        "file_download", "fetch", url=site.url, navigation_goal="Get", max_steps_per_run=1
    )
    result = agents.run(api, agents.save(api, [fetch]))
    assert (result["status"], result["downloaded_files"]) == ("failed", [])
    assert '"invoice.pdf" is' in result["failure_reason"]


def test_a_rerun_replaces_the_files_of_the_blocks_that_it_does_again(api, desk):
    desk.broken = {"b"}
    body = [desk.check("check", "{{ current_value }}")]
    each = block("for_loop", "each", loop_variable_reference="['a', 'b']", loop_blocks=body)
    data = "{% for item in each_output %}{{ item[0].output_value.status_code }} {% endfor %}"
    table = block("data_export", "table", data=[{"codes": data}], file_name="report.csv")
    first = agents.complete(api, agents.save(api, [each | {"next_loop_on_failure": True}, table]))
    desk.broken = set()
    again = runs.wait(api, api.post(f"/v1/runs/{first['run_id']}/rerun").json()["run_id"])
    (file,) = again["downloaded_files"]
    assert file["filename"] == "report.csv"
    assert re.findall(r"\d+", api.get(file["url"]).text) == ["200", "200"]


def test_each_block_fetches_an_address_afresh(api, site):
    site["/r.csv"] = lambda _: attachment("r.csv", f"rev,x\nr{len(site.requests)},y".encode())
    body = [block("file_url_parser", "read", file_url=f"{site.url}/r.csv")]
    each = block("for_loop", "each", loop_variable_reference="[1, 2]", loop_blocks=body)
    output = agents.complete(api, agents.save(api, [each]))["output"]["each_output"]
    assert [item[0]["output_value"][0]["rev"] for item in output] == ["r1", "r2"]


def test_a_block_cannot_read_another_runs_file(api, site):
    site["/r.csv"] = attachment("r.csv", b"rev,x\nr1,y")
    get = block("http_request", "get", url=f"{site.url}/r.csv", save_response_as_file=True)
    first = agents.complete(api, agents.save(api, [get]))
    (stored,) = api.get(f"/v1/runs/{first['run_id']}/artifacts").json()
    reader = block("file_url_parser", "read", file_url="{{ path }}")
    agent = agents.save(api, [reader], [parameter("path")])
    for path in (
        stored["uri"],
        stored["signed_url"],
        "/etc/hostname",
        "SKYVERN_DOWNLOAD_DIRECTORY/../r.csv",
    ):
        result = agents.run(api, agent, path=path)
        assert result["failure_category"] in ("not_found", "invalid_input"), path
