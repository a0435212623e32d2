import re
import threading

import pytest

from tests.support import agents, runs
from tests.support.agents import block, parameter
from tests.support.model import done
from tests.support.site import attachment


def goto(site):
    return block("goto_url", "open", url=site.url)


def test_extracted_data_is_reached_both_ways_and_is_never_a_template(api, site, model, desk):
    site["/"] = "<p>Status: {{ 7 * 7 }}"
    model.brain = lambda view: done("Status", data={"status": "{{ 7 * 7 }}"})
    read = block(
        "extraction",
        "read",
        url=site.url,
        data_extraction_goal="Read",
        data_schema={"status": "string"},
    )
    say = desk.note(
        "say", "{{ read_output.status }} {{ read_output.extracted_information.status }}"
    )
    result = agents.complete(api, agents.save(api, [read, say]))
    assert desk.notes == ["{{ 7 * 7 }} {{ 7 * 7 }}"]
    assert result["output"]["extracted_information"] == [{"status": "{{ 7 * 7 }}"}]
    assert len(model.views) == 1


def test_an_extraction_sees_the_whole_page_and_cannot_act(api, site, model):
    site["/"] = "".join(f"<li><a href=/row/{n}>Row {n}</a>" for n in range(1500))
    model.brain = lambda view: [view.do("click", "Row 700")]
    read = block("extraction", "read", url=site.url, data_extraction_goal="Read")
    assert "only reads" in agents.run(api, agents.save(api, [read]))["failure_reason"]
    assert f'"Row 700" to {site.url}/row/700' in model.views[0].page
    assert len(site.requests) == 1


def test_an_undefined_field_fails_the_block_before_the_browser_opens(api, site, model):
    task = block("navigation", "go", url=site.url, navigation_goal="Pay {{ data.nope }}")
    result = agents.run(api, agents.save(api, [task], [parameter("data", "json")]), data={})
    assert "nope" in result["failure_reason"]
    assert (site.requests, model.views) == ([], [])


def test_an_action_takes_one_call_and_then_replays(api, site, model):
    site["/"] = "<a href=/a>Go</a><a href=/b id=second>Go on</a>"
    site["/b"] = "There"
    model.brain = lambda v: [
        {"do": "click", "ref": re.search(r"matches \[(\d+)", v.page)[1], "from": "task"}
    ]
    agent = agents.save(
        api, [goto(site), block("action", "act", navigation_goal="Go", selector="#second")]
    )
    assert [agents.complete(api, agent)["mode"] for _ in range(2)] == ["live", "replay"]
    assert (len(model.views), len(site.received("/b", "GET"))) == (1, 2)


def test_downloads_and_printed_pages_are_named_as_asked(api, site, model):
    site["/"] = "<a href=/file>Get</a>"
    site["/file"] = attachment("march.csv", b"a,b")
    model.brain = lambda view: [view.do("download", "Get")]
    blocks = [
        block(
            "file_download",
            "get",
            url=site.url,
            navigation_goal="Get",
            download_suffix="{{ fund }}_{{ original_filename }}",
        ),
        block("print_page", "paper", custom_filename="{{ fund }}", format="Letter"),
    ]
    result = agents.complete(api, agents.save(api, blocks, [parameter("fund")]), fund="a/b")
    contents = {
        file["filename"]: api.get(file["url"]).content for file in result["downloaded_files"]
    }
    assert contents.keys() == {"a_b_march.csv", "a_b.pdf"}
    assert contents["a_b_march.csv"] == b"a,b"
    assert b"/MediaBox [0 0 612 792]" in contents["a_b.pdf"]
    assert len(model.views) == 1


@pytest.mark.parametrize(("shown", "notes"), [("In stock", ["buy"]), ("Sold out", ["skip"])])
def test_a_plain_language_condition_is_judged_on_the_page(api, site, model, desk, shown, notes):
    site["/"] = shown
    model.brain = lambda view: {"verdicts": [{"holds": "In stock" in view.page}]}
    branches = [
        {"criteria": {"expression": "It can be bought"}, "next_block_label": "buy"},
        {"is_default": True, "next_block_label": "skip"},
    ]
    choose = block("conditional", "choose", branch_conditions=branches)
    blocks = [
        goto(site) | {"next_block_label": "choose"},
        choose,
        desk.note("buy", "buy"),
        desk.note("skip", "skip"),
    ]
    agents.complete(api, agents.save(api, blocks))
    assert desk.notes == notes


def test_a_missed_validation_terminates_with_its_error_code(api, site, model):
    site["/"] = "Locked"

    def brain(view):
        if "error codes" in view.system:
            return {"errors": [{"error_code": "LOCKED", "reasoning": view.page}]}
        return {"verdicts": [{"holds": False, "reason": "It is locked."}]}

    model.brain = brain
    check = block("validation", "check", complete_criterion="It is open")
    result = agents.run(
        api, agents.save(api, [goto(site), check], error_code_mapping={"LOCKED": "Locked"})
    )
    assert (result["status"], result["errors"][0]["error_code"]) == ("terminated", "LOCKED")
    assert "It is locked." in result["failure_reason"]


def test_a_text_prompt_follows_its_schema_and_the_system_prompt(api, model, desk):
    model.brain = lambda view: {"answer": {"n": 2 if "not used" in view.text else "two"}}
    ask = block("text_prompt", "ask", prompt="Count", json_schema={"n": "integer"})
    agent = agents.save(
        api, [ask, desk.note("say", "{{ ask_output.n }}")], workflow_system_prompt="Be brief"
    )
    agents.complete(api, agent)
    assert desk.notes == ["2"]
    assert model.views[0].system.startswith("Be brief")


def test_a_loop_over_plain_language_reads_its_list_off_the_page(api, site, model, desk):
    site["/"] = "<li>alpha<li>beta"
    model.brain = lambda view: done("alpha", data=re.findall("alpha|beta", view.page))
    each = block(
        "for_loop",
        "each",
        loop_variable_reference="the names in the list",
        loop_blocks=[desk.note("say", "{{ current_value }}")],
    )
    agent = agents.save(api, [goto(site), each], workflow_system_prompt="Keep the order.")
    agents.complete(api, agent)
    assert desk.notes == ["alpha", "beta"]
    assert "Keep the order." in model.views[0].text

    started = api.post("/v1/run/agents", json={"agent_id": agent, "disable_cache": True})
    run_id = started.json()["run_id"]
    assert runs.wait(api, run_id)["status"] == "completed"
    assert not any(action["replayed"] for action in runs.actions(api, run_id))


def test_parallel_items_overlap_each_with_the_signed_in_state(api, site, model, desk):
    model.brain = desk.brain
    together = threading.Barrier(3)
    desk.on_order = lambda item: together.wait(25)
    each = block(
        "for_loop",
        "each",
        loop_variable_reference="items",
        loop_blocks=[desk.order()],
        max_parallel=3,
    )
    agent = agents.save(api, [desk.enter(), each], [parameter("items", "json")])
    result = agents.complete(api, agent, items=list("abcdef"))
    assert sorted(desk.orders) == list("abcdef")
    assert [item[0]["loop_value"] for item in result["output"]["each_output"]] == list("abcdef")


def test_a_triggered_agent_can_go_on_in_the_parents_page(api, site, model, desk):
    model.brain = desk.brain
    order = {key: value for key, value in desk.order("a").items() if key != "url"}
    call = block(
        "workflow_trigger",
        "call",
        workflow_permanent_id=agents.save(api, [order]),
        use_parent_browser_session=True,
    )
    agents.complete(api, agents.save(api, [desk.enter(), call]))
    assert desk.orders == ["a"]
    assert len(site.received("/", "GET")) == 1


def test_credentials_files_and_the_time_zone_reach_the_page(api, site, model):
    secret = {
        "name": "shop",
        "credential_type": "password",
        "credential": {"username": "ada", "password": "opensesame"},
    }
    credential = api.post("/v1/credentials", json=secret).json()["credential_id"]
    upload = api.post("/v1/upload_file", files={"file": ("cv.txt", b"my life")}).json()["s3_uri"]
    site["/"] = """<form method=post enctype=multipart/form-data>
        <input aria-label=Key name=k type=password>
        <input aria-label=CV name=f type=file>
        <input name=z id=z type=hidden><button>Go</button></form>
        <script>z.value = Intl.DateTimeFormat().resolvedOptions().timeZone</script>"""
    site["POST /"] = "Welcome"
    model.brain = lambda v: (
        done("Welcome")
        if "Welcome" in v.page
        else [
            v.do("fill", "Key", text="{{shop.password}}"),
            v.do("upload", "CV", files=["cv.txt"]),
            v.do("click", "Go"),
        ]
    )
    task = block(
        "navigation", "go", url=site.url, navigation_goal="Apply", parameter_keys=["shop", "cv"]
    )
    inputs = [parameter("shop", "credential_id"), parameter("cv", "file_url")]
    agent = agents.save(api, [task], inputs, browser_settings={"timezone_id": "Asia/Tokyo"})
    agents.complete(api, agent, shop=credential, cv=upload)
    (sent,) = site.received("/")
    assert all(part in sent.body for part in (b"opensesame", b"my life", b"Asia/Tokyo"))
    assert not any("opensesame" in view.text for view in model.views)


def test_parallel_items_get_a_copy_of_the_web_storage(api, site):
    site["/"] = "<script>localStorage.token = 'kept'; sessionStorage.tab = 'too'</script>"
    site["/app"] = "<script>document.write(localStorage.token, ' ', sessionStorage.tab)</script>"
    source = f"await page.goto('{site.url}/app')\ntext = await page.inner_text('body')"
    body = [block("code", "read", code=source)]
    each = block(
        "for_loop", "each", loop_variable_reference="[1, 2]", loop_blocks=body, max_parallel=2
    )
    output = agents.complete(api, agents.save(api, [goto(site), each]))["output"]["each_output"]
    assert [item[0]["output_value"]["text"] for item in output] == ["kept too"] * 2
    assert [request.path for request in site.requests] == ["/", "/app", "/app"]
