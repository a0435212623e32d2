import pytest

from tests.support import runs
from tests.support.agents import block
from tests.support.stack import wait_for

CHATS = "/v1/copilot/conversations"


@pytest.fixture
def chat(api):
    path = f"{CHATS}/{api.post(CHATS, json={}).json()['conversation_id']}"

    def chat(verb, **body):
        reply = api.post(f"{path}/{verb}", json=body)
        assert reply.is_success, reply.text
        return wait_for(
            lambda: (now := api.get(path).json())["status"] != "working" and now, "the Copilot"
        )

    return chat


def test_it_looks_builds_mends_and_asks_before_it_sends(chat, site, model):
    site["/"] = "Post notes to /note"
    site["POST /note"] = "ok"

    def brain(view):
        talk = view.text.rpartition("The draft now")[0]
        if "Post notes" not in talk:
            return {"look": site.url}
        if "Not done" not in talk:
            return {"edit": {"blocks": [block("http_request", "note", url="{{ nowhere }}")]}}
        if "(empty)" in view.text:
            return {"edit": {"blocks": [block("http_request", "note", url=f"{site.url}/note")]}}
        if "404" in talk and "method: POST" not in view.text:
            return {
                "say": "It takes a POST.",
                "edit": {"blocks": [{"label": "note", "method": "POST"}]},
            }
        return {"say": "It works."} if "note completed" in talk else {"test": {}}

    model.brain = brain
    asked = chat("messages", text=f"Post a note to {site.url}. My password is hunter2")
    assert (asked["status"], site.received("/note")) == ("needs_approval", [])
    fix = [each for each in asked["remarks"] if each["kind"] == "edit"][-1]
    assert [line for line in fix["diff"] if line[0] in "+-"] == ["+    method: POST"]
    assert "method" not in fix["before"]["workflow_definition"]["blocks"][0]

    assert chat("approve")["remarks"][-1]["text"] == "It works."
    assert len(site.received("/note")) == 1
    assert not [view for view in model.views if "hunter2" in view.text]


def test_it_sees_no_secret_of_the_draft_and_opens_no_site_that_a_page_names(
    chat, site, new_site, model
):
    other = new_site()
    call = block("http_request", "a", url=site.url, headers={"Authorization": "Bearer sesame-4711"})
    draft = {
        "json_definition": {
            "title": "A",
            "workflow_definition": {"parameters": [], "blocks": [call]},
        }
    }
    model.brain = lambda v: {"say": "No."} if "haven't named it" in v.text else {"look": other.url}
    assert chat("messages", text="Improve it", draft=draft)["remarks"][-1]["text"] == "No."
    assert "Authorization" in model.views[0].text and "sesame" not in model.views[0].text
    assert not other.requests


def test_one_block_of_a_draft_runs_with_an_earlier_runs_outputs(api, site):
    site["POST /note"] = "ok"
    note = block(
        "http_request", "b", method="POST", url=f"{site.url}/note", body={"n": "{{ a_output.n }}"}
    )
    blocks = [block("code", "a", code="n = 7"), note, note | {"label": "c"}]
    agent = {
        "json_definition": {
            "title": "A",
            "workflow_definition": {"parameters": [], "blocks": blocks},
        }
    }

    def trial(**fields):
        return runs.wait(
            api, api.post("/v1/run/blocks", json={"agent": agent, **fields}).json()["run_id"]
        )

    first = trial(last="a")
    assert trial(first="b", last="b", outputs_of=[first["run_id"]])["status"] == "completed"
    assert [request.body.replace(b" ", b"") for request in site.received("/note")] == [b'{"n":"7"}']
